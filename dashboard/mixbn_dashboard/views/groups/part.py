"""What the parts that show a page of groups share."""

from collections.abc import Sequence

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.group_pictures import PAGE
from mixbn_dashboard.markup import fill
from mixbn_dashboard.panels.part import Part
from mixbn_dashboard.workspace import Workspace

_PAGER = (
    '<div class="pager"><button data-key="turn -1">Previous</button>'
    '<span>Groups {} to {} of {}</span><button data-key="turn 1">Next</button></div>'
)


class GroupsPart(Part):
    """The page is the one that holds the chosen group, so the selector finds any of 200."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.pager = self.canvas()
        self.pager.param.update(sizing_mode="fixed", width=270, height=26, align="center")

    def subject(self) -> mixbn.GroupedResult | None:
        """While the run goes on, a recent moment of it."""
        result = self.workspace.settled or self.workspace.result
        if not isinstance(result, mixbn.GroupedResult):
            return None
        if result.status.busy:
            return self.workspace.findings.glimpse(result)
        return result if result.draws else None

    def turn_to_chosen(self, result: mixbn.GroupedResult) -> int:
        """Show the pager, and give the place of the page's first group. The last page is full."""
        names = kinds.group_names(result)
        start = min(self._page(names) * PAGE, max(len(names) - PAGE, 0))
        self.pager.visible = len(names) > PAGE
        self.pager.markup = fill(_PAGER, start + 1, start + PAGE, len(names))
        return start

    def press(self, action: str, argument: str) -> None:
        if names := kinds.group_names(self.subject()):
            firsts = names[::PAGE]
            self.workspace.findings.choose(
                firsts[(self._page(names) + int(argument)) % len(firsts)]
            )
            self.refresh()

    def _page(self, names: Sequence[str]) -> int:
        chosen = self.workspace.findings.group
        return names.index(chosen) // PAGE if chosen in names else 0


def page_from(result: mixbn.GroupedResult, start: int) -> Sequence[str]:
    return kinds.group_names(result)[start : start + PAGE]

"""What the sections that show a page of groups share."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.components.widgets import Canvas
from mixbn_dashboard.content.groups.side_by_side import PAGE
from mixbn_dashboard.markup import fill
from mixbn_dashboard.views.shared.section import Section

_PAGER = (
    '<div class="pager"><button data-key="turn -1">Previous</button>'
    '<span>Groups {} to {} of {}</span><button data-key="turn 1">Next</button></div>'
)


class PagedSection(Section):
    """The page is the one that holds the chosen group, so the selector finds any of 200."""

    @cached_property
    def pager(self) -> Canvas:
        pager = self.canvas()
        pager.param.update(sizing_mode="fixed", width=270, height=26, align="center")
        return pager

    def subject(self) -> Any:
        """While the run goes on, a recent moment of it."""
        result = kinds.for_tab(self.workspace.settled or self.workspace.result, "Groups")
        if result and result.status.busy:
            return self.workspace.findings.preview(result)
        return result if result and result.draws else None

    def turn_to_chosen(self, result: mixbn.GroupedResult) -> int:
        """Show the pager, and give the place of the page's first group. The last page is full."""
        count = len(result.groups)
        start = min(self._page(result) * PAGE, max(count - PAGE, 0))
        self.pager.visible = count > PAGE
        self.pager.display(fill(_PAGER, start + 1, start + PAGE, count))
        return start

    def press(self, action: str, argument: str) -> None:
        if result := self.subject():
            firsts, page = list(result.groups)[::PAGE], self._page(result) + int(argument)
            self.workspace.findings.choose(firsts[page % len(firsts)])
            self.refresh()

    def _page(self, result: mixbn.GroupedResult) -> int:
        names, chosen = list(result.groups), self.workspace.findings.group
        return names.index(chosen) // PAGE if chosen in names else 0


def page_from(result: mixbn.GroupedResult, start: int) -> Sequence[str]:
    return list(result.groups)[start : start + PAGE]

"""Earlier runs, and any two of them side by side."""

import panel as pn

import mixbn
from mixbn_dashboard import kinds, link_tables, pictures
from mixbn_dashboard.forms import select
from mixbn_dashboard.markup import file_button, notes, table
from mixbn_dashboard.panels.part import Part
from mixbn_dashboard.parts import heading, wide_card, wide_row
from mixbn_dashboard.workspace import Workspace
from mixbn_dashboard.workspace.history import MOST_RUNS, facts

_ALONE = "Change the network or a setting, and press Start. This run will be kept to compare with."
_BY_TARGET = "A network solved by target is not compared here. Save both runs to compare them."
_CAUTION = (
    "The largest differences come first. A link that is present in one run and undecided in the "
    "other is no evidence that the two differ."
)


class Compare(Part):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        history = workspace.history
        self._present = f"Run {history.number}"
        self._earlier = {f"Run {run.number}": run for run in history.runs}
        names = [self._present, *self._earlier]
        self._choices = [
            select(label, options=names, value=name, width=130)
            for label, name in zip(("This run", "Against"), (names * 2)[:2], strict=True)
        ]
        self._list, self._comparison = self.canvas(), self.canvas()
        title = heading("Side by side", "each link's probability and weight in two runs")
        title.align = "center"
        self.layout = pn.Column(
            wide_card(heading("Runs", f"the last {MOST_RUNS} earlier ones are kept"), self._list),
            wide_card(
                wide_row(title, *self._choices, gap=10), self._comparison, visible=names[1:] != []
            ),
            sizing_mode="stretch_width",
        )

    def present(self, result: mixbn.AnyResult) -> None:
        self.draw(self._list, self._listing, result)
        if self._earlier:
            group, runs = self.workspace.findings.group, (c.value for c in self._choices)
            self.draw(self._comparison, self._markup, result, group, *runs)

    def make_file(self, name: str) -> bytes:
        earlier = self._earlier.get(name.removesuffix(mixbn.SUFFIX))
        return earlier.to_bytes() if earlier else super().make_file(name)

    def _listing(self, result: mixbn.AnyResult) -> str:
        rows = [(f"{self._present} (present)", *facts(result), "")] + [
            (name, *run.facts, file_button(name + mixbn.SUFFIX, "Save"))
            for name, run in self._earlier.items()
        ]
        headers = "Run", "Network", "Data", "Size", "Settings", "Verdict", "#"
        return table(headers, rows) + notes([] if self._earlier else [_ALONE], "lead")

    def _markup(self, result: mixbn.AnyResult, group: str, *names: str) -> str:
        one, other = (self._earlier[n].load() if n in self._earlier else result for n in names)
        if isinstance(one, mixbn.TargetResult) or isinstance(other, mixbn.TargetResult):
            return notes([_BY_TARGET], "lead")
        groups = [own for run in (one, other) if (own := kinds.group_names(run))]
        if groups and group not in groups[0]:
            group = groups[0][0]
        if not all(group in own for own in groups):
            return notes(["The two runs do not both have the shown group."], "lead")
        compared = mixbn.compare(kinds.one_network(one, group), kinds.one_network(other, group))
        about = [f"A run on groups is shown by its group '{group}'."] * bool(groups) + [_CAUTION]
        shared = compared["difference"].notna().any()
        figure = self.figure("comparison", pictures.agreement(compared, names)) if shared else ""
        listed = link_tables.comparison(result, compared, names)
        return f'<div class="aside"><div>{listed}</div><div>{figure}{notes(about)}</div></div>'

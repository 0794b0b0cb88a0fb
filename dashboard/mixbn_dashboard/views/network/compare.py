"""Earlier runs, and any two of them side by side."""

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.components.forms import select
from mixbn_dashboard.components.layout import heading, wide_card, wide_column, wide_row
from mixbn_dashboard.content import links, networks
from mixbn_dashboard.markup import Html, div, file_button, fill, note, notes, table
from mixbn_dashboard.views.shared.section import Section
from mixbn_dashboard.workspace.history import MOST_RUNS, facts

_ALONE = "Change the network or a setting, and press Start. This run will be kept to compare with."
_BY_TARGET = "A network solved by target is not compared here. Save both runs to compare them."
_CAUTION = (
    "The largest differences come first. A link that is present in one run and undecided in the "
    "other is no evidence that the two differ."
)


class CompareSection(Section):
    def build(self) -> object:
        history = self.workspace.history
        self._present = f"Run {history.number}"
        self._earlier = {f"Run {run.number}": run for run in history.runs}
        names = [self._present, *self._earlier]
        self._choices = [
            select(label, options=names, value=name, width=130)
            for label, name in zip(("This run", "Against"), (names * 2)[:2], strict=True)
        ]
        self._comparison = self.canvas()
        kept = heading("Runs", f"the last {MOST_RUNS} earlier ones are kept")
        about = "each link's probability and weight in two runs"
        title = wide_row(heading("Side by side", about, align="center"), *self._choices, gap=10)
        pair = wide_card(title, self._comparison, visible=bool(self._earlier))
        return wide_column(wide_card(kept, self.bound(self._listing)), pair)

    def present(self, result: mixbn.AnyResult) -> None:
        super().present(result)
        if self._earlier:
            group, runs = self.workspace.findings.group, (c.value for c in self._choices)
            self.draw(self._comparison, self._markup, result, group, *runs)

    def make_file(self, name: str) -> bytes:
        earlier = self._earlier.get(name.removesuffix(mixbn.SUFFIX))
        return earlier.to_bytes() if earlier else super().make_file(name)

    def _listing(self, result: mixbn.AnyResult) -> Html:
        rows = [(f"{self._present} (present)", *facts(result), "")] + [
            (name, *run.facts, file_button(name + mixbn.SUFFIX, "Save"))
            for name, run in self._earlier.items()
        ]
        headers = "Run", "Network", "Data", "Size", "Settings", "Verdict", "#"
        return table(headers, rows) + note(_ALONE * (not self._earlier), "lead")

    def _markup(self, result: mixbn.AnyResult, group: str, *names: str) -> Html:
        one, other = (self._earlier[n].load() if n in self._earlier else result for n in names)
        if not (kinds.whole(one) and kinds.whole(other)):
            return note(_BY_TARGET, "lead")
        groups = [list(run.groups) for run in (one, other) if run.groups]
        if groups and group not in groups[0]:
            group = groups[0][0]
        if not all(group in own for own in groups):
            return note("The two runs do not both have the shown group.", "lead")
        compared = mixbn.compare(networks.of_group(one, group), networks.of_group(other, group))
        about = [f"A run on groups is shown by its group '{group}'."] * bool(groups) + [_CAUTION]
        shared = compared["difference"].notna().any()
        figure = self.figure("comparison", links.agreement(compared, names)) if shared else ""
        listed = links.comparison(result, compared, names)
        return div("aside", fill("<div>{}</div><div>{}{}</div>", listed, figure, notes(about)))

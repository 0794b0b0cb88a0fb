"""A card of what the preparation took out. It is hidden while there is nothing to say."""

import mixbn
from mixbn_dashboard import pictures, tables
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.kinds import WholeResult
from mixbn_dashboard.markup import explained, notes
from mixbn_dashboard.panels.part import Part
from mixbn_dashboard.parts import heading, wide_card
from mixbn_dashboard.workspace import Workspace


class Patterns(Part):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._found = self.canvas()
        title = heading(explained("[Rhythms and changes](baseline)"))
        self.layout = wide_card(title, self._found, visible=False)

    def refresh(self) -> None:
        result, job = self.workspace.settled, self.workspace.findings.baselines()
        if not (job and isinstance(result, WholeResult)):
            self.layout.visible = False
        elif not job.running and self.changed("found", job):
            failure = notes([job.failure] * bool(job.failure), "caution")
            self._found.markup = _markup(result, job.answer) if job.answer else failure
            self.layout.visible = bool(self._found.markup)


def _markup(result: WholeResult, found: mixbn.Baselines) -> str:
    def plot(pattern: mixbn.Pattern) -> str:
        return to_svg(pictures.profile(result, pattern), live=True)

    return tables.patterns(result, found, plot, fold=True)

"""A card of what the preparation took out. It is hidden while there is nothing to say."""

from mixbn_dashboard import kinds
from mixbn_dashboard.components.layout import heading, wide_card
from mixbn_dashboard.content import baselines
from mixbn_dashboard.markup import note
from mixbn_dashboard.views.shared.section import Section
from mixbn_dashboard.workspace.jobs import answer


class BaselinesCard(Section):
    def build(self) -> object:
        self._found = self.canvas()
        return wide_card(heading("[Rhythms and changes](baseline)"), self._found, visible=False)

    def refresh(self) -> None:
        result, job = kinds.whole(self.workspace.settled), self.workspace.findings.baselines()
        if not (job and result):
            self.layout.visible = False
        elif job.done() and self.changed("found", job):
            found, failure = answer(job), note(job.failure, "caution")
            self._found.display(baselines.patterns(result, found, live=True) if found else failure)
            self.layout.visible = bool(self._found.markup)

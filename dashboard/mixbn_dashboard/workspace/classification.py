"""The classification of one cohort's people, and of newcomers. It needs no run."""

from collections.abc import Mapping
from functools import partial

import mixbn
from mixbn_dashboard.workspace.jobs import BackgroundJob, is_running


class ClassificationJobs:
    def __init__(self, data: mixbn.Diary) -> None:
        self.data = data
        self.cohort: BackgroundJob | None = None
        self.newcomers: BackgroundJob | None = None
        self._settings: mixbn.Settings | None = None

    def begin(self, settings: mixbn.Settings) -> None:
        if not is_running(self.cohort):
            self._settings = settings
            self.cohort = BackgroundJob(partial(mixbn.classify, self.data, settings.in_effect()))

    def classify_new(self, files: Mapping[str, bytes], settings: mixbn.Settings) -> None:
        if self.newcomers:
            self.newcomers.cancel()
        self.newcomers = BackgroundJob(
            partial(mixbn.classify_new, self.data, files, settings.in_effect())
        )

    def is_outdated(self, settings: mixbn.Settings) -> bool:
        """It fits every mode, and each group alone, so those two settings do not matter."""
        if not self._settings:
            return False
        same = {name: getattr(settings, name) for name in ("mode", "pooling", "threads")}
        return self._settings.replace(**same).to_dict() != settings.to_dict()

    def cancel(self) -> None:
        for job in filter(None, (self.cohort, self.newcomers)):
            job.cancel()

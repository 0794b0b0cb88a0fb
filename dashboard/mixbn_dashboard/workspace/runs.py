"""The present run, and what is made of it."""

import time
from pathlib import Path
from typing import Any

import pandas as pd

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.workspace.findings import Findings
from mixbn_dashboard.workspace.history import History
from mixbn_dashboard.workspace.inputs import Files, Inputs
from mixbn_dashboard.workspace.jobs import BackgroundJob


class Workspace(Inputs):
    """Holds no widgets: pages poll it, and hand it work through `submit`."""

    def __init__(self) -> None:
        super().__init__()
        self.run: mixbn.Run[Any] | None = None
        self.exact_run: mixbn.Run[Any] | None = None
        """The exact answer to the present run's problem, once it has been asked for."""
        self.findings = Findings()
        self.history = History()
        self.sections: dict[str, str] = {}
        """The open section of each tab that has several."""
        self.gene = ""
        self.identifiers = False
        """Whether what is made to be shared may name people and files."""
        self.last_seen = time.monotonic()
        self._started_with: mixbn.Settings | None = None
        self._file_of_run = 0
        self._compiling: set[str] = set()

    @property
    def result(self) -> mixbn.AnyResult | None:
        return self.run.snapshot() if self.run else None

    @property
    def settled(self) -> mixbn.AnyResult | None:
        """The result as the user presents it, once it has draws and stands still."""
        return self.findings.follow(self.result)

    @property
    def network(self) -> mixbn.Result | None:
        """`settled`, or its chosen group. None for a network solved by target."""
        return self.findings.network if self.settled else None

    @property
    def will_couple(self) -> bool:
        settings = self.settings.in_effect()
        return bool(self.data.groups and settings.pooling == "coupled" and settings.score == "bge")

    @property
    def is_outdated(self) -> bool:
        """Whether the data or settings have changed since the run was started."""
        if not (result := self.result) or not self._started_with:
            return False
        same_settings = self._started_with.replace(threads=self.settings.threads)
        return result.data is not self.data or same_settings.to_dict() != self.settings.to_dict()

    @property
    def has_new_file(self) -> bool:
        """Whether other data have been opened since the run was started."""
        return self._file_of_run != self.files_opened

    @property
    def truth_of_run(self) -> pd.DataFrame | None:
        return None if self.has_new_file else self.truth

    def open(self, files: Files, **options: Any) -> None:
        """Read data files, or a saved analysis."""
        if any(Path(name).suffix.lower() == mixbn.SUFFIX for name in files):
            self.use_result(mixbn.load(files))
            self.tab = "Convergence"
        else:
            self.read(files, **options)

    def use_result(self, result: mixbn.AnyResult) -> None:
        self._use_saved(result.data, result.settings)
        self._replace_run(mixbn.Run(result))
        self.findings.adopt(result.presentation)

    def start(self) -> None:
        if self.result and self.result.status.busy and not self.is_outdated:
            return
        self._replace_run(mixbn.start(self.data, self.settings.in_effect()))
        if not (self.tab == "Groups" and kinds.for_tab(self.result, "Groups")):
            self.tab = "Convergence"

    def compile_ahead(self) -> None:
        """Coupled groups need kernels of their own, which are slow to compile the first time."""
        if self.will_couple and (sampler := self.settings.sampler) not in self._compiling:
            self._compiling.add(sampler)
            # Start will say why, if this sampler cannot couple groups.
            BackgroundJob(lambda progress: mixbn.compile_kernels(sampler, coupled=True))

    def find_exact(self) -> None:
        if (result := self.result) and not self.exact_run:
            usual = mixbn.Settings().to_dict()
            unlimited = {name: usual[name] for name in ("iterations", "max_seconds", "tolerance")}
            self.exact_run = mixbn.start(result.data, result.settings, sampler="exact", **unlimited)

    def stop(self) -> None:
        for run in (self.run, self.exact_run):
            if run:
                run.stop()

    def close(self) -> None:
        self.stop()
        self.classifying.cancel()
        self.findings.follow(None)
        super().close()

    def _replace_run(self, run: mixbn.Run[Any]) -> None:
        self.stop()
        self.history.add(self.settled)
        self.run, self.exact_run, self._started_with = run, None, self.settings
        self.findings.follow(None)
        if self.has_new_file:
            # One patient's own words for an item must not reach the next patient's report.
            self.findings.change(labels={})
            self.identifiers = False
        self._file_of_run = self.files_opened

"""The baselines of the present data, found beside other work."""

from typing import Any

import mixbn
from mixbn_dashboard.workspace.jobs import Job, answer, is_running

_MOST_ANSWERS = 20_000_000


class BaselineSearch:
    """One search at a time, as each copies the data and cannot be stopped."""

    def __init__(self) -> None:
        self._job: Job | None = None
        self._data: mixbn.Diary | None = None
        self._options: dict[str, Any] = {}

    def found(self, data: mixbn.Diary, settings: mixbn.Settings) -> mixbn.Baselines | None:
        """None until they are known, and if the data cannot be prepared: the ledger says why."""
        # An experiment keeps its time course, and a huge table would be prepared twice at once.
        if data.is_experiment or data.rows_read * len(data.roles.items) > _MOST_ANSWERS:
            return None
        options = {name: getattr(settings, name) for name in mixbn.Preparation.declared()}
        if self._job and data is self._data and options == self._options:
            found: mixbn.Baselines | None = answer(self._job)
            return found
        if not is_running(self._job):
            self._data, self._options = data, options
            self._job = Job(lambda progress: mixbn.baselines(data, settings))
        return None

"""The states of a run."""

from enum import StrEnum


class Status(StrEnum):
    COMPILING = "compiling"
    RUNNING = "running"
    PAUSED = "paused"
    CONVERGED = "converged"
    STOPPED = "stopped"
    FAILED = "failed"

    @property
    def busy(self) -> bool:
        return self in (Status.COMPILING, Status.RUNNING)

    @property
    def over(self) -> bool:
        return not self.busy and self is not Status.PAUSED

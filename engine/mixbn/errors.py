"""The errors that mixbn raises on purpose."""


class InputError(ValueError):
    """A file or setting that cannot be used. The message names the cause, in the user's words."""

    def __init__(self, message: str, *, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option
        """The option that would settle it, if there is one."""


class RunError(RuntimeError):
    """A chain failed. The run's snapshot still holds the draws made before that."""

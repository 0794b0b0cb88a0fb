"""Panel's hooks for components that are written in JavaScript, and its login's cookie."""

from typing import Any, ClassVar

from panel.custom import JSComponent


class ScriptComponent(JSComponent):
    """A subclass gives the texts of its ES module and of its stylesheets."""

    script: ClassVar[str] = ""
    sheets: ClassVar[list[str]] = []

    def __init_subclass__(cls) -> None:
        # Param's own __setattr__ is not ready while the class is being made.
        type.__setattr__(cls, "_esm", cls.script)
        type.__setattr__(cls, "_stylesheets", cls.sheets)

    def receive(self, message: Any) -> None:
        """Answer the script's `model.send_msg`."""

    def send(self, message: Any) -> None:
        self._send_msg(message)

    def _handle_msg(self, data: Any) -> None:
        self.receive(data)


def keep_destination(login: Any) -> None:
    """After a mistyped password, the login handler would forget which page was asked for."""
    login.request.arguments["next"] = [(login.get_cookie("next_url") or "/").encode()]

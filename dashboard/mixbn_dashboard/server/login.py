"""Panel's password check, with a login page that asks no other host."""

import asyncio
import secrets
from pathlib import Path
from typing import Any

from panel.auth import BasicLoginHandler

from mixbn_dashboard.compat.bokeh import allow_origin
from mixbn_dashboard.compat.panel import keep_destination

_USER = "visitor"
"""The name that login.html sends for everyone."""
_SECONDS_A_TRY = 0.1


def login_options(password: str) -> dict[str, Any]:
    """For Panel's server, which then wants the login on the page and on its websocket."""
    page = str(Path(__file__).with_name("login.html"))
    return {
        # Panel would take a bare string for the name of a file of passwords, if there were one.
        "basic_auth": {_USER: password},
        "cookie_secret": secrets.token_urlsafe(32),
        "login_template": page,
        "logout_template": page,
        "extra_patterns": [("/login", _Login, {"turn": asyncio.Lock()})],
    }


class _Login(BasicLoginHandler):
    def initialize(self, turn: asyncio.Lock) -> None:
        self._turn = turn

    async def prepare(self) -> None:
        if self.request.method == "POST":
            async with self._turn:  # So that guessing is slow, however many guess at once.
                await asyncio.sleep(_SECONDS_A_TRY)
        elif "error" in self.request.arguments:
            keep_destination(self)

    def set_current_user(self, user: str) -> None:
        """The websocket is allowed under whatever name led someone here with the password."""
        super().set_current_user(user)  # type: ignore[no-untyped-call]
        allow_origin(self.application, self.request.host.lower())

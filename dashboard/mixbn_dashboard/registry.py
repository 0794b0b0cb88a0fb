"""The server's workspaces, each behind an unguessable key in its page's address."""

import secrets
import time
from collections.abc import Callable

from mixbn_dashboard.workspace import Workspace

PAUSE_AFTER_SECONDS = 10 * 60
FORGET_AFTER_SECONDS = 12 * 3600


class Registry:
    def __init__(self, fill: Callable[[Workspace], None] = lambda workspace: None) -> None:
        """`fill` is applied to each new workspace."""
        self._fill = fill
        self._workspaces: dict[str, Workspace] = {}

    def find(self, key: str) -> tuple[str, Workspace]:
        """The workspace with this key, or else a new one with a key of its own."""
        if key not in self._workspaces:
            key, workspace = secrets.token_urlsafe(16), Workspace()
            self._fill(workspace)
            self._workspaces[key] = workspace
        return key, self._workspaces[key]

    def tidy(self) -> None:
        """Pause runs that no page has shown for a while, and in the end free them."""
        for key, workspace in list(self._workspaces.items()):
            unseen = time.monotonic() - workspace.last_seen
            if unseen < PAUSE_AFTER_SECONDS:
                continue
            if unseen > FORGET_AFTER_SECONDS or not (workspace.submitted or workspace.run):
                self._workspaces.pop(key).close()
            elif workspace.run:
                workspace.run.pause()

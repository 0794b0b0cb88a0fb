"""The server's workspaces, each behind an unguessable key in its page's address."""

import secrets
import threading
import time
from collections.abc import Callable

import mixbn
from mixbn_dashboard.workspace import Workspace

PAUSE_AFTER_SECONDS = 10 * 60
FORGET_AFTER_SECONDS = 12 * 3600
MOST_WORKSPACES = 100
MAKE_ROOM_AFTER_SECONDS = 60

Fill = Callable[[Workspace], None]


class Workspaces:
    def __init__(self, fill: Fill = lambda workspace: None) -> None:
        """`fill` is applied to each new workspace."""
        self._fill = fill
        self._workspaces: dict[str, Workspace] = {}
        self._with_files: set[str] = set()
        self._lock = threading.Lock()

    def find(self, key: str, files: Fill | None = None) -> tuple[str, Workspace]:
        """The workspace with this key, or else a new one with a key of its own and the `files`."""
        with self._lock:
            if key not in self._workspaces:
                self._make_room()
                key, workspace = secrets.token_urlsafe(16), Workspace()
                self._fill(workspace)
                if files:
                    files(workspace)
                    self._with_files.add(key)
                self._workspaces[key] = workspace
            self._workspaces[key].last_seen = time.monotonic()
            return key, self._workspaces[key]

    def tidy(self) -> None:
        """Pause runs that no page has shown for a while, and in the end free them."""
        with self._lock:
            self._forget_unused(PAUSE_AFTER_SECONDS)
            for key in self._unseen_for(FORGET_AFTER_SECONDS):
                self._forget(key)
            for key in self._unseen_for(PAUSE_AFTER_SECONDS):
                if run := self._workspaces[key].run:
                    run.pause()

    def _make_room(self) -> None:
        """Nobody's work is ever dropped for a newcomer."""
        if len(self._workspaces) >= MOST_WORKSPACES:
            self._forget_unused(MAKE_ROOM_AFTER_SECONDS)
        if len(self._workspaces) >= MOST_WORKSPACES:
            raise mixbn.InputError(
                f"This server holds {MOST_WORKSPACES} workspaces, which is its limit. Go on in a "
                "tab that is open already, try again later, or have the server restarted."
            )

    def _forget_unused(self, seconds: float) -> None:
        for key in self._unseen_for(seconds):
            workspace = self._workspaces[key]
            if not (workspace.submitted or workspace.run or key in self._with_files):
                self._forget(key)

    def _unseen_for(self, seconds: float) -> list[str]:
        since = time.monotonic() - seconds
        return [key for key, each in self._workspaces.items() if each.last_seen <= since]

    def _forget(self, key: str) -> None:
        self._with_files.discard(key)
        self._workspaces.pop(key).close()

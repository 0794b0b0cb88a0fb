"""Serves the page. See docs/privacy.md for what a visitor can and cannot reach."""

import asyncio
import os
import secrets
import threading
import time
import webbrowser
from typing import Any
from weakref import WeakMethod, WeakValueDictionary

import panel as pn
from tornado.ioloop import PeriodicCallback
from tornado.websocket import WebSocketClosedError

import mixbn
import mixbn_assets
from mixbn_dashboard.compat.bokeh import is_connected
from mixbn_dashboard.compat.tornado import with_headers
from mixbn_dashboard.server import logs
from mixbn_dashboard.server.access import Access
from mixbn_dashboard.server.login import login_options
from mixbn_dashboard.server.workspaces import Fill, Workspaces
from mixbn_dashboard.views.learn.tab import lesson_number, precompute_lessons
from mixbn_dashboard.views.page import Page
from mixbn_dashboard.workspace import Workspace

FRAME_MILLISECONDS = 125
_REST_SECONDS = 0.05
"""Between frames. Slow ones would otherwise queue up without end, ahead of the user's clicks."""
_FIRST_PAGE_SECONDS = 10
_a_page_has_loaded = threading.Event()
_HEADERS = {
    # The browser itself then refuses any request to another host.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "frame-ancestors 'none'; form-action 'self'",
    "Referrer-Policy": "no-referrer",
}


class _PrivateFiles:
    """What the command line opened. It goes only to a page whose address has a key."""

    def __init__(self, fill: Fill | None) -> None:
        self._fill = fill
        # Other accounts can see the address that a browser is started with, so that works once.
        self.printed_key, self.browser_key = (
            secrets.token_urlsafe(16) if fill else "" for _ in range(2)
        )

    def unlock(self, key: str) -> Fill | None:
        if _matches(key, self.browser_key):
            self.browser_key = ""
            return self._fill
        return self._fill if _matches(key, self.printed_key) else None


def _matches(given: str, key: str) -> bool:
    return bool(key) and secrets.compare_digest(given.encode(), key.encode())


def serve(
    access: Access, open_browser: bool, settings: mixbn.Settings, fill: Fill | None = None
) -> None:
    """Serve until interrupted. Every page gets the settings, and one with the key gets `fill`."""
    logs.keep_private()
    os.environ["MIXBN_ONLY_FOLDER"] = str(mixbn_assets.FOLDER)
    workspaces = Workspaces(lambda workspace: setattr(workspace, "settings", settings))
    files = _PrivateFiles(fill)
    shown: WeakValueDictionary[str, Any] = WeakValueDictionary()
    server: Any = pn.io.server.get_server(
        {"/": lambda: _open_page(workspaces, files, shown)},
        address=access.address,
        port=access.port,
        title="mixbn",
        websocket_origin=access.origins,
        # Otherwise a link could choose the session's name, and its sender could join it.
        sign_sessions=True,
        secret_key=secrets.token_bytes(32),
        ssl_certfile=access.certificate and str(access.certificate),
        ssl_keyfile=access.private_key and str(access.private_key),
        start=False,
        transforms=[with_headers(_HEADERS)],
        **login_options(access.password) if access.password else {},
    )
    server.io_loop.asyncio_loop.set_exception_handler(_report_unless_tab_closed)
    server.start()
    PeriodicCallback(workspaces.tidy, 60_000).start()
    threading.Thread(target=_get_ready, name="mixbn-compile", daemon=True).start()
    lines = [f"mixbn is at {access.url(files.printed_key)} (Ctrl-C ends it)"]
    if fill:
        lines.append("Only this whole address shows your files. Keep it to yourself.")
    print(*lines, *access.advice, sep="\n", flush=True)
    if open_browser:
        url = access.url(files.browser_key)
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    server.io_loop.start()


def _get_ready() -> None:
    """Compile what Start needs, and then what the lessons need, so that a lecture never waits."""
    _a_page_has_loaded.wait(_FIRST_PAGE_SECONDS)  # The two would share one processor.
    mixbn.compile_kernels()
    precompute_lessons()


def _report_unless_tab_closed(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A tab that closes while a frame is on its way is no fault."""
    if not isinstance(context.get("exception"), WebSocketClosedError):
        loop.default_exception_handler(context)


def _open_page(
    workspaces: Workspaces, files: _PrivateFiles, shown: WeakValueDictionary[str, Any]
) -> Any:
    document: Any = pn.state.curdoc
    location: Any = pn.state.location
    context = document.session_context
    lesson, asked = lesson_number(_argument("lesson")), _argument("workspace")
    fill = files.unlock(_argument("key"))

    def open_workspace(key: str) -> tuple[str, Workspace]:
        try:
            key, workspace = workspaces.find("" if is_connected(shown.get(key)) else key, fill)
        except mixbn.InputError:
            location.param.update(reload=True, search="?full")  # That page gives the reason.
            raise
        shown[key] = context
        return key, workspace

    page = Page(open_workspace)
    if lesson:
        page.show_lesson(lesson, projector=bool(_argument("projector")))
    else:
        try:
            found = workspaces.find(asked, fill)
        except mixbn.InputError as refusal:
            return pn.pane.HTML(f"<h2>mixbn is full</h2><p>{refusal}</p>", margin=40)
        page.show_workspace(*found)

    def attach() -> None:
        if not lesson:
            # On a reload the earlier page is gone by now. If not, this is a copy of its address.
            if is_connected(shown.get(page.key)):
                location.param.update(reload=True, search="")
                return
            shown[page.key] = context
        # Panel keeps some documents after their session ends, and they must not keep the data.
        tick, drawn_at = WeakMethod(page.tick), 0.0

        # From Bokeh 3.10 a plain function runs on a worker thread: see `in_one_update`.
        async def draw_frame() -> None:
            nonlocal drawn_at
            if (own := tick()) and time.monotonic() > drawn_at + _REST_SECONDS:
                own(is_connected(context))
                drawn_at = time.monotonic()

        document.add_periodic_callback(draw_frame, FRAME_MILLISECONDS)
        page.attached = True
        _a_page_has_loaded.set()

    pn.state.onload(attach)
    return page.template


def _argument(name: str) -> str:
    return str(pn.state.session_args.get(name, [b""])[0].decode(errors="replace"))

"""Serves the page on this computer alone."""

import asyncio
import threading
import webbrowser
from collections.abc import Callable
from typing import Any
from weakref import WeakMethod, WeakValueDictionary

import panel as pn
from tornado.httputil import HTTPHeaders
from tornado.ioloop import PeriodicCallback
from tornado.web import OutputTransform
from tornado.websocket import WebSocketClosedError

import mixbn
from mixbn_dashboard.page import Page
from mixbn_dashboard.registry import Registry
from mixbn_dashboard.views.learn.tab import lesson_number, rehearse
from mixbn_dashboard.workspace import Workspace

ADDRESS = "127.0.0.1"
FRAME_MILLISECONDS = 125
_HEADERS = {
    # The browser itself then refuses any request to another host.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "frame-ancestors 'none'; form-action 'self'",
    "Referrer-Policy": "no-referrer",
}


class _PrivacyHeaders(OutputTransform):
    def transform_first_chunk(
        self, status_code: int, headers: HTTPHeaders, chunk: bytes, finishing: bool
    ) -> tuple[int, HTTPHeaders, bytes]:
        headers.update(_HEADERS)
        return status_code, headers, chunk


def serve(port: int, open_browser: bool, fill: Callable[[Workspace], None]) -> None:
    """Serve until interrupted. `fill` sets up each new workspace."""
    registry = Registry(fill)
    shown: WeakValueDictionary[str, Any] = WeakValueDictionary()
    server: Any = pn.io.server.get_server(
        {"/": lambda: _open_page(registry, shown)},
        address=ADDRESS,
        port=port,
        title="mixbn",
        websocket_origin=[f"{host}:{port}" for host in (ADDRESS, "localhost")],
        start=False,
        transforms=[_PrivacyHeaders],
    )
    server.io_loop.asyncio_loop.set_exception_handler(_report_unless_tab_closed)
    server.start()
    PeriodicCallback(registry.tidy, 60_000).start()
    threading.Thread(target=_get_ready, name="mixbn-compile", daemon=True).start()
    url = f"http://{ADDRESS}:{server.port}/"
    print(f"mixbn is at {url} (Ctrl-C ends it)", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    server.io_loop.start()


def _get_ready() -> None:
    """Compile what Start needs, and then what the lessons need, so that a lecture never waits."""
    mixbn.compile_kernels()
    rehearse()


def _report_unless_tab_closed(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A tab that closes while a frame is on its way is no fault."""
    if not isinstance(context.get("exception"), WebSocketClosedError):
        loop.default_exception_handler(context)


def _open_page(registry: Registry, shown: WeakValueDictionary[str, Any]) -> Any:
    document: Any = pn.state.curdoc
    location: Any = pn.state.location
    context = document.session_context
    lesson, asked = lesson_number(_argument("lesson")), _argument("workspace")

    def open_workspace(key: str) -> tuple[str, Workspace]:
        key, workspace = registry.find("" if _is_connected(shown.get(key)) else key)
        shown[key] = context
        return key, workspace

    page = Page(open_workspace)
    if lesson:
        page.show_lesson(lesson)
    else:
        page.show_workspace(*registry.find(asked))

    def attach() -> None:
        if not lesson:
            # On a reload the earlier page is gone by now. If not, this is a copy of its address.
            if _is_connected(shown.get(page.key)):
                location.param.update(reload=True, search="")
                return
            shown[page.key] = context
        # Panel keeps some documents after their session ends, and they must not keep the data.
        tick = WeakMethod(page.tick)
        document.add_periodic_callback(
            lambda: (own := tick()) and own(_is_connected(context)), FRAME_MILLISECONDS
        )
        page.attached = True

    pn.state.onload(attach)
    return page.template


def _argument(name: str) -> str:
    return str(pn.state.session_args.get(name, [b""])[0].decode(errors="replace"))


def _is_connected(context: Any) -> bool:
    """A session outlives its page by half a minute or so."""
    return bool(context and context.session and context.session.connection_count)

"""The state of Bokeh's server."""

from typing import Any


def is_connected(context: Any) -> bool:
    """A session outlives its page by half a minute or so."""
    return bool(context and context.session and context.session.connection_count)


def allow_origin(application: Any, host: str) -> None:
    """Let pages of this host open the websocket, on a server that runs already."""
    application.websocket_origins.add(host if ":" in host else f"{host}:80")

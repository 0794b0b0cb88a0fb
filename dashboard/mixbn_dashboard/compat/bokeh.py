"""The state of Bokeh's server, and the names of its messages."""

import logging
import warnings
from typing import Any


def is_connected(context: Any) -> bool:
    """A session outlives its page by half a minute or so."""
    return bool(context and context.session and context.session.connection_count)


def silence_false_alarms() -> None:
    # It warns of every frame that was on its way when a tab closed.
    logging.getLogger("bokeh.server.views.ws").setLevel(logging.ERROR)
    # The browser sends back a model that the server has already, and Bokeh rightly keeps its own.
    warnings.filterwarnings("ignore", "reference already known")


def allow_origin(application: Any, host: str) -> None:
    """Let pages of this host open the websocket, on a server that runs already."""
    application.websocket_origins.add(host if ":" in host else f"{host}:80")

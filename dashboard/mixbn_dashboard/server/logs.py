"""Keeps data out of the server's log: an entry says where something happened, never with what.

Bokeh logs whole messages from the browser, Tornado logs addresses with their keys, and any error's
text may quote a cell.
"""

import logging
import sys
import threading
import traceback
import warnings
from typing import Any

from mixbn_dashboard.compat.bokeh import silence_false_alarms

_OWN = "mixbn"
"""Entries of this logger are written with the same care, and stay whole."""


def keep_private() -> None:
    """From now on, for every logger, warning and uncaught error of this process."""
    logging.setLogRecordFactory(_record)
    logging.getLogger("tornado.access").disabled = True
    silence_false_alarms()
    warnings.formatwarning = _warning
    sys.excepthook = lambda kind, error, trace: _uncaught(error)
    threading.excepthook = lambda failure: _uncaught(failure.exc_value)
    sys.unraisablehook = lambda failure: _uncaught(failure.exc_value)


def _record(*arguments: Any, **keywords: Any) -> logging.LogRecord:
    record = logging.LogRecord(*arguments, **keywords)
    if record.name != _OWN:
        record.msg = f"{record.levelname} at\n{_place(record.pathname, record.lineno)}".rstrip()
        record.args = ()
    if record.exc_info:
        record.exc_text, record.exc_info = _trace(record.exc_info[1]), None
    return record


def _warning(
    message: Warning | str,
    category: type[Warning],
    filename: str,
    lineno: int,
    line: str | None = None,
) -> str:
    return f"{category.__name__} at\n{_place(filename, lineno)}"


def _uncaught(error: BaseException | None) -> None:
    logging.getLogger(_OWN).error("%s", _trace(error))


def _place(file: str, line: int) -> str:
    """With the line of source, which shows what kind of entry it was."""
    return "".join(traceback.format_list([traceback.FrameSummary(file, line, "the code")]))


def _trace(error: BaseException | None) -> str:
    frames = traceback.format_tb(error.__traceback__) if error else []
    return f"{type(error).__name__} in\n{''.join(frames)}".rstrip()

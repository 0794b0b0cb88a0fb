"""If one of these fails after an upgrade, mend that library's module in mixbn_dashboard/compat."""

import ast
import gc
import inspect
import re
import weakref
from pathlib import Path

import bokeh.core.serialization
import bokeh.server.views.ws
import panel_material_ui as pmui
from bokeh.application import Application
from bokeh.document import Document
from bokeh.server.contexts import BokehSessionContext
from bokeh.server.session import ServerSession
from bokeh.server.tornado import BokehTornado
from panel.auth import BasicLoginHandler
from panel.custom import JSComponent
from tornado.httputil import HTTPHeaders
from tornado.web import Application as WebApplication
from tornado.web import OutputTransform

import mixbn_dashboard
from mixbn_dashboard.compat.bokeh import allow_origin
from mixbn_dashboard.compat.material import FileInput, page
from mixbn_dashboard.compat.panel import ScriptComponent
from mixbn_dashboard.compat.tornado import with_headers


def arguments(function):
    return list(inspect.signature(function).parameters)


def test_elsewhere_an_object_uses_only_its_own_private_attributes():
    package, found = Path(mixbn_dashboard.__file__).parent, []
    for path in set(package.rglob("*.py")) - set(package.glob("compat/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            is_foreign = isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self"
            if is_foreign and re.fullmatch("_(?!_|replace$|fields$).*", node.attr):
                found.append((path.name, node.lineno))
    assert found == []


def test_panel_sends_a_component_s_script_and_styles_to_the_browser():
    class Probe(ScriptComponent):
        script, sheets = "export function render() {}", ("b {color: red}",)

    model = Probe().get_root(Document())
    assert Probe.script in model.esm
    assert Probe.sheets[0] in model.stylesheets


def test_panel_has_the_hooks_for_a_component_s_messages():
    assert len(arguments(JSComponent._handle_msg)) == len(arguments(JSComponent._send_msg)) == 2


def test_panel_s_login_keeps_its_destination_in_a_cookie():
    source = inspect.getsource(BasicLoginHandler).replace('"', "'")
    assert all(name in source for name in ("'next_url'", "'next'", "def set_current_user"))


def test_material_hands_an_upload_to_the_hooks():
    assert arguments(pmui.FileInput._update_file) == arguments(FileInput._update_file)
    accepted, refused = [], []
    widget = FileInput(accepted.append, refused.append)
    widget._handle_msg({"status": "finished"})
    widget._handle_msg({"status": "initializing"})
    chunk = {"name": "a.csv", "mime_type": "text/csv", "chunk": 1, "total_chunks": 1}
    widget._handle_msg({"status": "upload_event", "data": b"a,b", **chunk})
    widget._handle_msg({"status": "finished"})
    assert (accepted, refused) == ([{"a.csv": b"a,b"}], ["The file is empty."])


def test_material_says_exceed_of_an_upload_that_is_too_large():
    """Its script sends no code for that."""
    assert "exceed" in Path(pmui.__file__).with_name("utils.js").read_text(encoding="utf-8")


def test_material_lets_go_of_a_page():
    held = weakref.ref(page())
    gc.collect()
    assert held() is None


def test_bokeh_counts_a_session_s_connections():
    assert isinstance(BokehSessionContext.session, property)
    assert isinstance(ServerSession.connection_count, property)


def test_bokeh_takes_a_further_origin():
    application = BokehTornado(Application(), extra_websocket_origins=["localhost:5006"])
    allow_origin(application, "lecture.test")
    assert "lecture.test:80" in application.websocket_origins


def test_bokeh_names_its_false_alarms_as_it_did():
    assert bokeh.server.views.ws.log.name == "bokeh.server.views.ws"
    assert "reference already known" in inspect.getsource(bokeh.core.serialization)


def test_tornado_takes_a_transform_of_the_headers():
    transform, headers = with_headers({"Referrer-Policy": "no-referrer"}), HTTPHeaders()
    assert WebApplication(transforms=[transform]).transforms == [transform]
    hooks = transform.transform_first_chunk, OutputTransform.transform_first_chunk
    assert arguments(hooks[0]) == arguments(hooks[1])
    transform(None).transform_first_chunk(200, headers, b"", True)
    assert headers["Referrer-Policy"] == "no-referrer"

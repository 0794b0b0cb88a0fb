"""A real server with a password and a file, on a loopback address that is not the usual one."""

import asyncio
import http.client
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from http.cookies import SimpleCookie
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

import pytest
from tornado.httpclient import HTTPRequest
from tornado.websocket import websocket_connect

from tests.browser import driving
from tests.helpers import small_series, wait_until

PASSWORD, CANARY = "correct horse", "canary7391"
PRELUDE = """
import os, sys, tempfile, webbrowser
from pathlib import Path
from mixbn_dashboard.server import app
os.environ["MIXBN_PASSWORD"] = {password!r}
tempfile.tempdir = os.environ["TMPDIR"] = {folder!r} + "/temporary"
sys.argv.remove("--no-browser")
webbrowser.open = Path({folder!r}, "opened").write_text
app._get_ready = lambda: None
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "temporary").mkdir()
    small_series(3).add_prefix(CANARY).to_csv(folder / f"{CANARY}.csv", index=False)
    prelude = PRELUDE.format(password=PASSWORD, folder=str(folder))
    arguments = str(folder / f"{CANARY}.csv"), "--address", "127.0.0.2"
    with (
        (folder / "log").open("w") as errors,
        driving.server(*arguments, prelude=prelude, errors=errors) as url,
    ):
        yield SimpleNamespace(url=url, host=urlsplit(url).netloc, folder=folder)
    log = (folder / "log").read_text()
    assert [secret for secret in (CANARY, PASSWORD, url.split("key=")[1]) if secret in log] == []
    assert list((folder / "temporary").iterdir()) == []


def ask(served, path, form=None, **headers):
    connection = http.client.HTTPConnection(served.host, timeout=60)
    if form:
        headers["Content-Type"] = "application/x-www-form-urlencoded"
    connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
    response = connection.getresponse()
    response.text = response.read().decode(errors="replace")
    connection.close()
    return response


def log_in(served, password=PASSWORD, **headers):
    response = ask(served, "/login", {"username": "visitor", "password": password}, **headers)
    cookies = SimpleCookie()
    for cookie in response.headers.get_all("Set-Cookie", []):
        cookies.load(cookie)
    return "; ".join(f"{name}={cookie.coded_value}" for name, cookie in cookies.items())


def handshake(served, origin, cookie=""):
    headers = {"Sec-WebSocket-Key": "a" * 22 + "==", "Sec-WebSocket-Version": "13"}
    headers |= {"Upgrade": "websocket", "Connection": "Upgrade", "Origin": f"http://{origin}"}
    return ask(served, "/ws", Cookie=cookie, **headers).status


@pytest.mark.slow
def test_nothing_is_shown_without_the_password(served):
    assert log_in(served, "incorrect horse") == ""
    key = urlsplit(served.url).query
    for path in ("/", "/metadata", "/autoload.js"):
        response = ask(served, f"{path}?{key}&bokeh-autoload-element=a", Cookie="user=visitor")
        assert (response.status, response.text) in ((302, ""), (403, ""))
    assert handshake(served, served.host) == 403
    assert handshake(served, served.host, log_in(served)) == 101


def test_the_websocket_works_under_the_name_that_a_student_logged_in_with(served):
    log_in(served, "incorrect horse", Host="lecture.test:5006")
    assert handshake(served, "lecture.test:5006", log_in(served)) == 403
    cookie = log_in(served, Host="Lecture.test:5006")
    assert handshake(served, "lecture.test:5006", cookie) == 101


@pytest.mark.slow
def test_the_files_need_a_key_and_the_browsers_key_works_once(served):
    cookie, opened = log_in(served), served.folder / "opened"
    once = urlsplit(wait_until(lambda: opened.exists() and opened.read_text())).query
    printed = urlsplit(served.url).query

    def shows_file(query):
        page = ask(served, f"/?{query}", Cookie=cookie).text
        return CANARY in document(served, page, cookie)

    found = [shows_file(query) for query in ("key=", once, once, printed)]
    assert found == [False, True, False, True]


def document(served, page, cookie):
    """All that the page's websocket would send to a browser."""

    async def pull():
        headers = {"Origin": f"http://{served.host}", "Cookie": cookie}
        token = re.search('"token": ?"(.*?)"', page)[1]
        request = HTTPRequest(f"ws://{served.host}/ws", headers=headers)
        socket = await websocket_connect(request, subprotocols=["bokeh", token])
        for _ in range(3):
            await socket.read_message()
        for part in ({"msgid": "1", "msgtype": "PULL-DOC-REQ"}, {}, {}):
            socket.write_message(json.dumps(part))
        while '"roots"' not in (message := str(await socket.read_message())):
            assert message != "None"
        socket.close()
        return message

    return on_a_thread(lambda: asyncio.run(pull()))


def on_a_thread(work):
    """The other browser tests leave an event loop running on this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


def test_no_route_leads_to_a_file(served):
    cookie, file = log_in(served), served.folder / f"{CANARY}.csv"
    routes = (
        "static",
        "static/extensions/panel",
        "components/mixbn_dashboard.components.widgets/Canvas/_css",
    )
    for route in routes:
        for path in (f"/{route}/{file}", f"/{route}{'/..' * 12}{file}"):
            assert ask(served, path, Cookie=cookie).status in (403, 404)


@pytest.mark.slow
def test_a_student_in_a_browser(served):
    def visit():
        with driving.chromium() as browser:
            if not browser:
                (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium")
            window, home = browser.new_context(), f"http://{served.host}/"
            page, asked = window.new_page(), []
            page.on("request", lambda request: asked.append(request.url))
            page.goto(f"{home}?lesson=7")
            for password, then in (("incorrect", "not the password"), (PASSWORD, "Projector")):
                page.get_by_label("Password").fill(password)
                page.get_by_role("button", name="Log in").click()
                page.get_by_text(then).wait_for()
            assert "lesson=7" in page.url
            assert [url for url in asked if not url.startswith((home, "data:", "blob:"))] == []
            page.close()
            tab = driving.Tab(window, home)
            tab.upload({"name": "a.csv", "mimeType": "text/csv", "buffer": CANARY.encode()})
            tab.sees("has no rows of data")
            tab.set_advanced(Seed=1)
            assert tab.page.get_by_label("Dask scheduler").count() == 0
            assert tab.faults == []

    on_a_thread(visit)

"""A light stand-in for a student's browser: it speaks Bokeh's protocol, and draws nothing."""

import asyncio
import html
import json
import re
import uuid

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

from mixbn_dashboard.views.learn.lesson import FIRST_SEED

FIRST_DATA = f'with seed {FIRST_SEED}"'
WAITING = "Simulating and sampling"


def _map(**entries):
    return {"type": "map", "entries": [list(entry) for entry in entries.items()]}


def _models(value):
    if isinstance(value, dict) and "attributes" in value:
        yield value
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _models(part)


class Student:
    @classmethod
    async def join(cls, url):
        self, origin = cls(), url.split("/?")[0]
        self._texts, self._canvas, self._changed = {}, None, asyncio.Condition()
        page = await AsyncHTTPClient().fetch(url, request_timeout=90)
        token = re.search('"token": ?"(.*?)"', page.body.decode())[1]
        request = HTTPRequest(f"ws{origin.removeprefix('http')}/ws", headers={"Origin": origin})
        self._socket = await websocket_connect(request, subprotocols=["bokeh", token])
        await self._socket.read_message()  # The server speaks first.
        self._reading = asyncio.create_task(self._read())
        self._send("PULL-DOC-REQ", {})
        await self.sees("<nav")
        self._event("document_ready", _map())
        return self

    @property
    def screen(self):
        """All the markup on its page."""
        return html.unescape("".join(self._texts.values()))

    def click(self, key):
        self._event("data_event", _map(model={"id": self._canvas}, data=_map(key=key)))

    async def sees(self, text, but_not=None):
        def is_there():
            screen = self.screen
            return text in screen and not (but_not and but_not in screen)

        async with asyncio.timeout(90), self._changed:
            await self._changed.wait_for(is_there)

    async def leave(self):
        self._socket.close()
        await self._reading

    def _event(self, name, values):
        event = {"type": "event", "name": name, "values": values}
        sent = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}
        self._send("PATCH-DOC", {"events": [sent]})

    def _send(self, kind, content):
        for part in ({"msgid": uuid.uuid4().hex, "msgtype": kind}, {}, content):
            self._socket.write_message(json.dumps(part))

    async def _read(self):
        while (part := await self._socket.read_message()) is not None:
            if isinstance(part, str) and len(part) > 100:
                self._take(json.loads(part))
                async with self._changed:
                    self._changed.notify_all()

    def _take(self, content):
        changes = [
            (e["model"]["id"], {e["attr"]: e["new"]})
            for e in content.get("events", [])
            if "new" in e
        ]
        changes += [(model["id"], model["attributes"]) for model in _models(content.get("doc"))]
        for model, attributes in changes:
            if attributes.get("class_name") == "Canvas":
                self._canvas = model
            if isinstance(text := attributes.get("markup", attributes.get("text")), str):
                self._texts[model] = text


async def check_isolation(students):
    """Each does something of their own in lesson 1, and must then see that and nothing else."""
    for number, student in enumerate(students):
        await student.sees("<b>Step 1</b>")
        for key in ["step"] * number + ["projector"] * (number % 2):
            student.click(key)
    for number, student in enumerate(students):
        await student.sees(f"<b>Step {number + 1}</b>")
        await student.sees(f'aria-pressed="{"true" if number % 2 else "false"}">Projector')
    students[0].click("seed")
    await students[0].sees("with seed", but_not=FIRST_DATA)
    students[1].click("lesson=7")
    await students[1].sees("3 equivalent networks")
    for number, student in enumerate(students[2:], 2):
        assert re.findall(r"<b>Step (\d+)</b>", student.screen) == [str(number + 1)]
        assert ('aria-pressed="true">Projector' in student.screen) == bool(number % 2)
        assert FIRST_DATA in student.screen
        assert "<h1>One step</h1>" in student.screen

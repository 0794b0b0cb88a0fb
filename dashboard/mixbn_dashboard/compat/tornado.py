"""Tornado's output transforms, which reach the handlers that Bokeh and Panel bring."""

from collections.abc import Mapping

from tornado.httputil import HTTPHeaders
from tornado.web import OutputTransform


def with_headers(added: Mapping[str, str]) -> type[OutputTransform]:
    """A transform that adds these to every response."""

    class Transform(OutputTransform):
        def transform_first_chunk(
            self, status_code: int, headers: HTTPHeaders, chunk: bytes, finishing: bool
        ) -> tuple[int, HTTPHeaders, bytes]:
            headers.update(added)
            return status_code, headers, chunk

    return Transform

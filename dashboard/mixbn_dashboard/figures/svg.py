"""A scene as SVG, which needs no script and keeps names as text."""

import html
import re

import numpy as np

from mixbn_dashboard.figures.scene import Area, Box, Group, Label, Line, Scene, Shape
from mixbn_dashboard.look import FONT, PAGE_COLOURS
from mixbn_dashboard.markup import Html

_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def to_svg(scene: Scene, live: bool = False) -> Html:
    """A `live` figure follows the page's theme, and its groups can be pointed at."""
    parts = scene.parts if live else scene.shapes()
    body = "".join(_group(p) if isinstance(p, Group) else _shape(p, live) for p in parts)
    width, height = round(scene.width), round(scene.height)
    return Html(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}" role="{"group" if live else "img"}" aria-label="{_text(scene.title)}" '
        f'font-family="{FONT}">{body}</svg>'
    )


def _group(group: Group) -> str:
    marks = f' aria-label="{_text(group.tip)}"' if group.tip else ""
    body = "".join(_shape(shape, True) for shape in group.shapes)
    if group.edge:
        marks += f' data-edge="{",".join(map(str, group.edge))}"'
    if group.key:
        marks += f' data-key="{_text(group.key)}" tabindex="0" role="button"'
    if group.edge or group.key:
        # A thin line is hard to hit, so a wide invisible one lies over it.
        lines = (shape for shape in group.shapes if isinstance(shape, Line))
        body += "".join(f'<polyline class="reach" points="{_points(line)}"/>' for line in lines)
    if group.node is not None:
        marks += f' data-node="{group.node}" tabindex="0" role="button"'
    return f"<g{marks}>{body}</g>"


def _shape(shape: Shape, live: bool) -> str:
    themed = PAGE_COLOURS if live else {}
    colour = themed.get(shape.colour, shape.colour)
    if isinstance(shape, Label):
        return _label(shape, colour)
    faded = f' opacity="{shape.alpha:.2f}"' if shape.alpha < 1 else ""
    if isinstance(shape, Box):
        outline = themed.get(shape.outline, shape.outline)
        return (
            f'<rect x="{shape.x:.1f}" y="{shape.y:.1f}" width="{shape.width:.1f}" '
            f'height="{shape.height:.1f}" rx="{shape.radius:g}" fill="{colour}" '
            f'stroke="{outline}"{faded}/>'
        )
    if isinstance(shape, Area):
        return f'<polygon points="{_points(shape)}" fill="{colour}"{faded}/>'
    dashes = ' stroke-dasharray="{:.1f} {:.1f}"'.format(*shape.dashes) if shape.dashed else ""
    return (
        f'<polyline points="{_points(shape)}" fill="none" stroke="{colour}" '
        f'stroke-width="{shape.width:.1f}" stroke-linejoin="round"{dashes}{faded}/>'
    )


def _label(label: Label, colour: str) -> str:
    x, y = f"{label.x:.1f}", f"{label.y:.1f}"
    turned = f' transform="rotate({-label.angle:g} {x} {y})"' if label.angle else ""
    return (
        f'<text x="{x}" y="{y}" dy=".35em" font-size="{label.size:g}" fill="{colour}" '
        f'text-anchor="{label.anchor}" font-weight="{600 if label.bold else 400}"{turned}>'
        f"{_text(label.text)}</text>"
    )


def _points(shape: Line | Area) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in np.asarray(shape.points).tolist())


def _text(text: str) -> str:
    return html.escape(_NOT_XML.sub(" ", text))

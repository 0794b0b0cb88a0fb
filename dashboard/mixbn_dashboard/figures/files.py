"""A scene as a PNG, SVG or PDF file, made without a browser."""

import io
import threading
from typing import Any

import numpy as np

from mixbn_dashboard.figures.scene import Area, Box, Label, Line, Scene, Shape
from mixbn_dashboard.figures.svg import to_svg

FORMATS = ("png", "svg", "pdf")
_DOTS_AN_INCH = 220
_FONTS = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")
_SIDES = {"start": "left", "middle": "center", "end": "right"}
_DRAWING = threading.Lock()
"""All of matplotlib's figures share its text caches."""


def to_file(scene: Scene, kind: str) -> bytes:
    """The content of a file in one of FORMATS."""
    if kind not in FORMATS:
        raise ValueError(f"The format must be one of {', '.join(FORMATS)}, not {kind!r}.")
    if kind == "svg":
        return to_svg(scene).encode()
    content = io.BytesIO()
    with _DRAWING:
        _figure(scene).savefig(content, format=kind, dpi=_DOTS_AN_INCH, facecolor="white")
    return content.getvalue()


def _figure(scene: Scene) -> Any:
    from matplotlib.figure import Figure
    from matplotlib.font_manager import get_font_names
    from matplotlib.transforms import Affine2D

    # One unit of the scene is one point, which is also matplotlib's unit for widths and fonts.
    figure = Figure((scene.width / 72, scene.height / 72))
    place = Affine2D().scale(1 / scene.width, -1 / scene.height).translate(0, 1)
    installed = get_font_names()
    fonts = [font for font in _FONTS if font in installed]
    for shape in scene.shapes():
        artist = _artist(shape, fonts)
        artist.set_transform(place + figure.transFigure)
        artist.set_zorder(1)
        figure.add_artist(artist)
    return figure


def _artist(shape: Shape, fonts: list[str]) -> Any:
    from matplotlib.patches import FancyBboxPatch, Polygon
    from matplotlib.text import Text

    match shape:
        case Line(points, colour, width, alpha, dashed):
            dashes: Any = (0, [dash / width for dash in shape.dashes]) if dashed else "-"
            stroke = {"edgecolor": colour, "lw": width, "ls": dashes, "joinstyle": "round"}
            return Polygon(np.asarray(points), closed=False, fill=False, alpha=alpha, **stroke)
        case Area(points, colour, alpha):
            return Polygon(np.asarray(points), facecolor=colour, alpha=alpha)
        case Box(x, y, width, height, colour, alpha, radius, outline):
            corners = f"round,pad=0,rounding_size={radius}"
            return FancyBboxPatch((x, y), width, height, corners, fc=(colour, alpha), ec=outline)
        case Label(x, y, text, size, anchor, colour, bold, angle):
            font: dict[str, Any] = {"family": fonts, "size": size, "weight": 700 if bold else 400}
            font |= {"ha": _SIDES[anchor], "va": "center_baseline", "rotation": angle}
            return Text(x, y, text, color=colour, rotation_mode="anchor", parse_math=False, **font)

"""Smooth text and small shapes on a Pillow image. Each is drawn once, then stamped."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]
Shape = Literal["up", "down", "person", "dot", "cross"]
_OVERSAMPLING = 8


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    # Pillow's own font has few letters beyond ASCII.
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", name), size)


@lru_cache(maxsize=4096)
def text_width(text: str, size: int, bold: bool = False) -> int:
    return round(_font(size, bold).getlength(text))


@lru_cache(maxsize=4096)
def shortened(text: str, size: int, width: int, bold: bool = False) -> str:
    """As much of the text as fits."""
    kept = shown = text[: max(width, 1)]
    while len(kept) > 1 and text_width(shown, size, bold) > width:
        kept = kept[:-1]
        shown = f"{kept.rstrip()}…"
    return shown


@lru_cache(maxsize=4096)
def _lettering(text: str, size: int, bold: bool) -> Image.Image:
    """A mask with the middle of the digits at half its height."""
    mask = Image.new("L", (text_width(text, size, bold) + 2, 2 * size))
    ImageDraw.Draw(mask).text((0, round(1.36 * size)), text, 255, _font(size, bold), "ls")
    return mask


@lru_cache(maxsize=256)
def _silhouette(shape: Shape, width: int, height: int) -> Image.Image:
    w, h = width * _OVERSAMPLING, height * _OVERSAMPLING
    mask = Image.new("L", (w, h))
    draw = ImageDraw.Draw(mask)
    match shape:
        case "up":
            draw.polygon([(0, h), (w, h), (w / 2, 0)], 255)
        case "down":
            draw.polygon([(0, 0), (w, 0), (w / 2, h)], 255)
        case "dot":
            draw.ellipse((0, 0, w, h), 255)
        case "cross":
            draw.line((0, 0, w, h), 255, 2 * _OVERSAMPLING)
            draw.line((0, h, w, 0), 255, 2 * _OVERSAMPLING)
        case "person":
            draw.ellipse((0.12 * w, 0, 0.88 * w, 0.76 * w), 255)
            draw.rounded_rectangle((0, 0.86 * w, w, h + w), 0.4 * w, 255)
    return mask.reduce(_OVERSAMPLING)


class Canvas:
    def __init__(self, image: Image.Image) -> None:
        self.image = image

    def box(self, left: float, top: float, right: float, bottom: float, colour: Colour) -> None:
        edges = round(left), round(top), round(right), round(bottom)
        if edges[0] < edges[2] and edges[1] < edges[3]:
            self.image.paste(colour, edges)

    def shape(
        self, shape: Shape, x: float, y: float, width: int, height: int, colour: Colour
    ) -> None:
        """Centred on `x` and `y`."""
        corner = round(x - width / 2), round(y - height / 2)
        self.image.paste(colour, corner, _silhouette(shape, width, height))

    def text(
        self,
        text: str,
        x: float,
        y: float,
        size: int,
        colour: Colour,
        align: float = 0.0,
        bold: bool = False,
    ) -> None:
        """`y` is its middle; `x` is its left end if `align` is 0, and its right end if 1."""
        corner = round(x - align * text_width(text, size, bold)), round(y) - size
        self.image.paste(colour, corner, _lettering(text, size, bold))

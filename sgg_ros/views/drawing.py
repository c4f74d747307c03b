"""What the pictures share: colours and captions."""

from functools import lru_cache

from PIL import ImageDraw, ImageFont

from sgg_ros.graph.wireframe import Color

_Box = tuple[float, float, float, float]


@lru_cache(maxsize=16)
def font(size_px: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size_px)


class Captions:
    """Writes short texts on coloured plates, inside the picture and, where there is room, clear of others."""

    def __init__(self, pen: ImageDraw.ImageDraw, size_px: int) -> None:
        self._pen, self._size_px = pen, size_px
        self._taken: list[_Box] = []

    def add(self, x: float, y: float, text: str, plate: Color, ink: Color = (255, 255, 255)) -> None:
        """Write a caption whose plate has its lower left corner at `x`, `y`, or near there."""
        text = " ".join(text.split())
        width, height = self._pen.textlength(text, font(self._size_px)) + 6, self._size_px + 4
        left = max(0, min(x, self._pen.im.size[0] - width))
        tops = [max(0, min(y + rows * height, self._pen.im.size[1] - height)) for rows in (-1, 0, -2, 1, -3)]
        box = min(((left, top, left + width, top + height) for top in tops), key=self._collisions)
        self._taken.append(box)
        self._pen.rectangle(box, plate)
        self._pen.text((left + 3, box[1] + height / 2), text, ink, font(self._size_px), anchor="lm")

    def _collisions(self, box: _Box) -> int:
        return sum(
            x0 < box[2] and box[0] < x1 and y0 < box[3] and box[1] < y1 for x0, y0, x1, y1 in self._taken
        )

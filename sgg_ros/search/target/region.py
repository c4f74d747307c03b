"""What a search is confined to: a room or a polygon."""

import re
from collections.abc import Sequence

import cv2
import numpy as np

from sgg_ros.errors import InputError
from sgg_ros.graph.vocabulary import Vocabulary, plain

MAX_CORNERS = 500
_FURTHEST_CORNER_M = 1e5
_NUMBER = r"[-+.\d]+(e[-+]?\d+)?"

Corners = tuple[tuple[float, float], ...]


def confinement(text: str) -> tuple[str, Corners]:
    """The room's name or the polygon that `text` is: "kitchen", or "0,0 4,0 4,3"."""
    words = re.findall(r"""[^\s,;()\[\]'"\u2018-\u201d]+""", text.replace("\N{MINUS SIGN}", "-"))
    if len(words) < 2 or not re.fullmatch(_NUMBER, words[0]) or ("," not in text and len(words) < 6):
        return text.strip(), ()
    try:
        corners_m = tuple(zip(map(float, words[::2]), map(float, words[1::2]), strict=True))
    except ValueError as error:
        raise InputError(f"{text!r} is not a polygon; give its corners as in '0,0 4,0 4,3'") from error
    check_polygon(corners_m)
    return "", corners_m


def check_polygon(corners_m: Corners) -> None:
    if len(corners_m) > MAX_CORNERS:
        raise InputError(f"a polygon takes at most {MAX_CORNERS} corners, not {len(corners_m)}")
    if not (np.abs(corners_m) <= _FURTHEST_CORNER_M).all():
        raise InputError(
            f"a polygon's corners must be numbers within {_FURTHEST_CORNER_M:.0f} m of the origin"
        )
    if corners_m and (cv2.contourArea(np.array(corners_m, np.float32)) <= 0.01 or _crosses_itself(corners_m)):
        raise InputError("a polygon needs three or more corners, in order, around some area")


def _crosses_itself(corners_m: Corners) -> bool:
    starts = np.array(corners_m) @ (1, 1j)
    sides = np.roll(starts, -1) - starts
    lefts = (sides.conj()[:, None] * (starts - starts[:, None])).imag  # of each side, each corner
    straddles = lefts * np.roll(lefts, -1, axis=1) < -1e-9
    return bool((straddles & straddles.T).any())


def room_named(name: str, known: Sequence[str]) -> str:
    rooms = Vocabulary(known)
    if (label := rooms.find(name) or rooms.find(plain(name).removeprefix("in "))) is None:
        raise InputError(f"unknown room {name!r}; the known ones are {', '.join(known)}")
    return label

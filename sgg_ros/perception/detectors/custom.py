"""A user's own detector, which the settings name as `module:Class`."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.errors import InputError
from sgg_ros.perception.detectors.canvas import Canvas
from sgg_ros.plugins import class_named

Found = tuple[str, float, Sequence[float]]  # a label, a score from 0 to 1, and x0, y0, x1, y1 in pixels


class CustomDetector(ABC):
    """The base of a user's detector. It is made with the name of a torch device, such as "cpu"."""

    labels: ClassVar[Sequence[str]] = ()

    def __init__(self, device: str) -> None:
        self.device = device

    @abstractmethod
    def detect(self, color: Pixels) -> Iterable[Found] | None:
        """The things in an (H, W, 3) RGB image."""


def custom_class(name: str) -> type[CustomDetector]:
    found: type[CustomDetector] = class_named(name, {}, CustomDetector, "detector")
    labels = found.labels
    if isinstance(labels, str) or not (labels and all(isinstance(each, str) and each for each in labels)):
        raise InputError(f"{name}: its `labels` must be a list of names")
    if inspect.isabstract(found):
        raise InputError(f"{name}: it needs a method `detect`")
    return found


class CustomAdapter:
    """Runs a user's detector as a `Detector`, and checks what it returns."""

    def __init__(self, name: str, labels: Sequence[str], device: str, longest_px: int) -> None:
        self.runtime, self.canvas = name, Canvas(longest_px)
        self._labels, self._detector = labels, custom_class(name)(device)

    def detect(self, colors: Sequence[Pixels]) -> list[Floats]:
        return [np.reshape(self._rows(color), (-1, 4 + len(self._labels))) for color in colors]

    def _rows(self, color: Pixels) -> list[Floats]:
        rows, sides = [], color.shape[1::-1] * 2
        returned = self._detector.detect(color)
        for found in () if returned is None else returned:
            try:
                label, score, box = found
                if not 0 <= score <= 1:
                    raise ValueError
                rows.append(
                    np.concatenate([np.divide(np.reshape(box, 4), sides), np.zeros(len(self._labels))])
                )
                rows[-1][4 + self._labels.index(label)] = score
            except (TypeError, ValueError) as error:
                raise InputError(
                    f"{self.runtime}: {found!r} is not one of its labels, a score up to 1 and a box"
                ) from error
        return rows

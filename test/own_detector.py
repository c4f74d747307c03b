"""Detectors as a user would write them."""

import numpy as np

from sgg_ros.perception.detectors.custom import CustomDetector


class Red(CustomDetector):
    labels = ("bolt", "ball")

    def detect(self, color):
        rows, columns = np.nonzero((color[..., 0] > 200) & (color[..., 1] < 50))
        if len(rows):
            yield "ball", 0.9, (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)


class Percent(Red):
    def detect(self, color):
        return [("ball", 90, (0, 0, 5, 5))]


class Swapped(Red):
    def detect(self, color):
        return [("ball", (0, 0, 5, 5), 0.9)]


class Blind(CustomDetector):
    labels = ("ball",)


class Nameless(Red):
    labels = "ball"

"""The names of rooms, from what is in them and from what surveys have made of their images."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.room_kinds import room_kinds, signs_in
from sgg_ros.graph.scene_graph import Node
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import ROOMS

_CELL_M = 0.5  # the side of a square of floor, whose views count as one; chosen
_SHORT_OF_THE_WALL = 0.7  # the share of a view's range at which it is placed, so that it is in the room
_DOUBT = 0.02  # added to each chance, since a view may show the next room, or only a wall; chosen
_INDEPENDENT_VIEWS = 3  # that all views of a room are worth at most, since mistakes repeat; tuned on homes
_MIN_EVIDENCE = 1.4  # the log odds from contents and images that a name needs, or it stays "room"; chosen


class RoomImages:
    """The log odds of each kind of room, by the square of floor that a view showed."""

    def __init__(self) -> None:
        self._cells: dict[tuple[int, int], Floats] = {}

    @property
    def points_m(self) -> Floats:
        return np.reshape(np.add(list(self._cells), 0.5) * _CELL_M, (-1, 2))

    def see(self, view: View) -> None:
        if view.graph.room_kinds:
            points_m = (
                view.cloud_m[..., :2].reshape(-1, 2) if view.graph.depth_m is not None else np.empty((0, 2))
            )
            ahead_m = points_m[np.isfinite(points_m[:, 0])] - view.eye_m[:2]
            xy_m = view.eye_m[:2] + (_SHORT_OF_THE_WALL * np.median(ahead_m, axis=0) if len(ahead_m) else 0)
            self.add(xy_m, np.log([view.graph.room_kinds.get(kind, 0.0) + _DOUBT for kind in ROOMS]))

    def add(self, xy_m: Floats, log_odds: Floats) -> None:
        cell = tuple(np.floor(xy_m / _CELL_M).astype(int).tolist())
        self._cells[cell] = (self._cells.get(cell, log_odds) + log_odds) / 2

    def restore(self, room: Node, xy_m: Floats) -> None:
        """A saved name counts as one view, since the graph file holds no images."""
        if room.label in ROOMS:
            self.add(xy_m, np.log((np.array(ROOMS) == room.label) * room.confidence + _DOUBT))

    def evidence(self, room_of_point: Sequence[int], rooms: int) -> Floats:
        """(rooms, len(ROOMS)) log odds, given the room of each of `points_m`, or -1."""
        sums, counts = np.zeros((rooms + 1, len(ROOMS))), np.zeros((rooms + 1, 1))
        for room, log_odds in zip(room_of_point, self._cells.values(), strict=True):
            sums[room] += log_odds - log_odds.mean()
            counts[room] += 1
        return (sums / np.maximum(counts / _INDEPENDENT_VIEWS, 1))[:-1]


def named(rooms: Sequence[Node], contents: Sequence[Sequence[Node]], from_images: Floats) -> list[Node]:
    """The rooms with their likeliest kinds as labels. A size or a shape alone gives no name."""
    evidence = from_images + [signs_in([node.label for node in nodes]) for nodes in contents]
    areas_m2 = np.array([cv2.contourArea(np.array(room.outline, np.float32)) for room in rooms])
    results = []
    for room, own, chances in zip(rooms, evidence, room_kinds(rooms, areas_m2, evidence), strict=True):
        best = int(chances.argmax())
        label, confidence = (
            (ROOMS[best], chances[best]) if own[best] > _MIN_EVIDENCE else ("room", 1 - chances[best])
        )
        results.append(replace(room, label=label, confidence=round(float(confidence), 3)))
    return results

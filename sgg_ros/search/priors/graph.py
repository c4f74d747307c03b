"""The default prior: the rooms, surfaces and neighbours that a thing is kept with, and where it last was."""

from collections.abc import Callable

import cv2
import numpy as np
from scipy import ndimage

from sgg_ros.arrays import Floats, Ints
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.vocabulary import common_name, kind_of
from sgg_ros.search.environment.elevation_map import ElevationMap
from sgg_ros.search.environment.frontiers import towards
from sgg_ros.search.environment.place_grid import LAYER_M, LAYERS
from sgg_ros.search.priors import Prior, habits
from sgg_ros.search.priors.past_finds import PastFinds
from sgg_ros.search.priors.rooms import RoomLifts
from sgg_ros.sensing.poses import gap_to_box_m

_ANY_SUPPORT = 0.5  # the share that lies where any small thing would; set by hand, as are the next ones
_ANYTHING = 0.1  # the lift of what no count names, such as a refrigerator
_FLOOR_SHARE = 0.07  # of small things, that lie on the floor
_MID_FLOOR = 0.15  # the weight of open floor, against floor by a wall
_STILL_THERE = 0.65  # the chance that a remembered thing has not been moved
_REMEMBERED_BEYOND = 8.0  # the lift of a frontier that leads to where the thing was remembered
_NEAR_M = 1.0  # from a landmark, within which it counts as a neighbour
_NEIGHBOURS = 0.5  # the power of the neighbours' lift
_MARGIN_M = 0.15  # around furniture's box, within which a surface belongs to it
_CLOSE_M = 2.5  # the range within which depth shows whether a top is level
_UNEVEN = 0.1  # the weight of a top that shows no level points from there
_LEVEL_POINTS = 8  # that give such a top its full weight
_PIECE = 11  # cells across a piece of furniture, over which its weight is shared
_SMALLEST = 0.08  # the share of those cells that the smallest piece counts as
_CROWDING = 0.7  # the power by which a larger piece has less weight in each cell
# What a surface may be, by the label of the furniture that it belongs to or else by its layer.
_OF_FURNITURE = {
    "dining table": ("table", "desk", "coffee table"),
    "couch": ("couch",),
    "bed": ("bed",),
    "chair": ("chair",),
    "bench": ("chair",),
    "sink": ("sink",),
    "toilet": ("toilet",),
}
_OF_LAYER = [
    ("floor",),
    ("shelf",),
    ("coffee table", "nightstand", "couch", "bed"),
    ("cabinet", "nightstand", "bed"),
    ("counter", "table", "cabinet", "desk", "shelf"),
    ("counter", "cabinet", "shelf"),
    *[("shelf",)] * (LAYERS - 6),
]
_SUPPORTS = [*_OF_LAYER, *_OF_FURNITURE.values(), ()]


class GraphPrior(Prior):
    """Weighs each surface by its kind, its room and its neighbours in the graph, and by memory."""

    def __init__(self, label: str, terrain: ElevationMap, graph: Callable[[], SceneGraph]) -> None:
        super().__init__(label, terrain, graph)
        self._kind, self._name = kind_of(label), common_name(label)
        self._on = (1 - _ANY_SUPPORT) * habits.supports_of(label) + _ANY_SUPPORT * habits.usual_supports()
        self._support_lift = np.array([self._lift_of(names) for names in _SUPPORTS])
        self._rooms = RoomLifts(label, self.places)
        # Small things on the floor lie by walls and furniture, out of people's way.
        by_a_wall = self.places.of_grid(ndimage.binary_dilation(~self.places.grid.free, iterations=2))
        self._floor = np.maximum(by_a_wall, 1.0 if self._kind.on_floor else _MID_FLOOR)
        self._footprints: dict[tuple[float, ...], tuple[Ints, Floats]] = {}
        # Later sightings are the belief's own evidence, and later surfaces are in the terrain.
        memory = graph()
        self._past = PastFinds(label, memory, self.places)
        self._remembered = self._remembered_surfaces(memory)
        self._last_seen = [node for node in memory.objects if common_name(node.label) == self._name]

    def weights(self) -> Floats:
        graph, terrain = self.graph(), self.terrain
        self._landmarks = [node for node in graph.objects if common_name(node.label) != self._name]
        weights = np.maximum(terrain.support, self._remembered * ~terrain.is_air)
        is_board = (terrain.is_tall & self.places.is_furnished)[:, None] & (terrain.level_points > 1)
        weights[is_board] = 1
        habitual = self._past.share and self._past.share * self._past.weights(weights)
        floor = weights[:, 0] * self._floor
        weights[:, 0] = 0
        self._supports = self._kinds_of_support()
        weights = self._by_the_piece(weights * self._flatness()) * self._support_lift[self._supports]
        on_floor = 0.8 if self._kind.on_floor else _FLOOR_SHARE * (0.5 + 0.5 * self._lift_of(("floor",)))
        weights *= (1 - on_floor) / max(weights.sum(), 1e-9)
        weights[:, 0] = floor * on_floor / max(floor.sum(), 1e-9)
        weights *= (self._near_lift() * self._rooms.of(graph, self._landmarks, weights.sum(axis=1)))[:, None]
        return self._with_memory((1 - self._past.share) * weights / max(weights.sum(), 1e-30) + habitual)

    def beyond(self, points_m: Floats) -> Floats:
        """Weigh each point by its room, and by the way to where the thing was, if that is unmapped."""
        lifts = self._rooms.at(points_m)
        known_m = np.reshape([*(node.position for node in self._last_seen), *self._past.finds_m], (-1, 3))[
            :, :2
        ]
        if len(unmapped_m := known_m[self.places.at(known_m) == self.places.count]):
            gaps_m = np.linalg.norm(points_m[:, None] - unmapped_m, axis=2).min(axis=1)
            lifts = lifts * (1 + _REMEMBERED_BEYOND * towards(gaps_m))
        return lifts

    def reason(self, cell: int, layer: int) -> str:
        point_m = self.terrain.points_m[cell, layer]
        if any(gap_m < 0.5 for gap_m in _gaps_m(point_m, self._last_seen)):
            return "last seen here"
        if times := self._past.count_near(point_m):
            return f"found here {'once' if times == 1 else f'{times} times'} before"
        support = max(
            _SUPPORTS[self._supports[cell, layer]] or _OF_LAYER[layer],
            key=lambda name: self._on[habits.SUPPORTS.index(name)],
        )
        often = "often" if self._lift_of((support,)) >= 1 else "sometimes"
        words = [often, "on the floor" if support == "floor" else f"on a {support}"]
        gaps_m = _gaps_m(point_m, self._landmarks)
        near = [n.label for n, gap_m in zip(self._landmarks, gaps_m, strict=True) if 0 < gap_m < _NEAR_M]
        if (
            near
            and habits.nearness(self.label, best := max(near, key=lambda n: habits.nearness(self.label, n)))
            > 1
        ):
            words.append(f"near {_a(best)}")
        if (room := self._rooms.room_of[cell]) < len(kinds := self._rooms.kinds):
            kind = int(kinds[room].argmax())
            if habits.rooms_of(self.label)[kind] > 1 / len(habits.ROOMS):
                words.append(
                    f"in {'' if kinds[room, kind] > 0.7 else 'what may be '}{_a(habits.ROOMS[kind])}"
                )
        return " ".join(words)

    def _flatness(self) -> Floats:
        """From close by and above, a top that can hold something shows as level. A shelf may not."""
        terrain = self.terrain
        is_close = ((terrain.closest_m < _CLOSE_M) & ~terrain.is_tall)[:, None] & (
            terrain.points_m[..., 2] < terrain.eye_m
        )
        return np.where(is_close, np.minimum(_UNEVEN + terrain.level_points / _LEVEL_POINTS, 1), 1.0)

    def _by_the_piece(self, weights: Floats) -> Floats:
        """The counts are by the piece, and a bed is not ten nightstands."""
        around = cv2.blur(self.places.on_grid(weights).astype(np.float32), (_PIECE, _PIECE))
        return np.asarray(
            weights / (around[tuple(self.places.cells.T)] + np.float32(_SMALLEST)) ** np.float32(_CROWDING)
        )

    def _lift_of(self, supports: tuple[str, ...]) -> float:
        """How much likelier the thing is on these supports than on the average open surface."""
        columns = [habits.SUPPORTS.index(name) for name in supports]
        return float(_ANYTHING + (self._on[columns].mean() * len(self._on) if columns else 0))

    def _around(self, node: Node) -> tuple[Ints, Floats]:
        """The cells near a node, and how far each is from its box. Most nodes stay put between decisions."""
        key = tuple(round(value, 1) for value in (*node.position[:2], *node.size[:2]))
        if key not in self._footprints:
            cells = self.places.near(np.array(key[:2]), max(key[2:]) / 2 + _NEAR_M)
            gaps_m = gap_to_box_m(self.places.centres_m[cells], key[:2], key[2:])
            self._footprints[key] = cells, gaps_m
        return self._footprints[key]

    def _kinds_of_support(self) -> Ints:
        """(cells, LAYERS) indices of _SUPPORTS."""
        supports = np.tile(np.arange(LAYERS), (self.places.count, 1))
        # The largest last, since chairs stand half under tables.
        for node in sorted(self._landmarks, key=lambda node: kind_of(node.label).rough_size_m):
            if kind_of(node.label).is_furniture:
                cells, gaps_m = self._around(node)
                kind = _OF_FURNITURE.get(common_name(node.label), ())
                lowest = max(round((node.position[2] - node.size[2] / 2) / LAYER_M), 0) + 1
                supports[cells[gaps_m < _MARGIN_M], lowest:] = _SUPPORTS.index(kind)
        return supports

    def _near_lift(self) -> Floats:
        if not self._landmarks:
            return np.ones(self.places.count)
        around = [self._around(node) for node in self._landmarks]
        cells, gaps_m = map(np.concatenate, zip(*around, strict=True))
        says = [(node.confidence, habits.nearness(self.label, node.label)) for node in self._landmarks]
        confidences, nearness = np.transpose(says)
        voter = np.repeat(np.arange(len(around)), [len(each) for each, _ in around])
        weights = confidences[voter] * np.maximum(1 - gaps_m / _NEAR_M, 0)
        votes = np.bincount(cells, weights * np.log(nearness)[voter], self.places.count)
        voters = np.bincount(cells, weights, self.places.count)
        # Neighbouring landmarks repeat each other's message, so they are averaged, not multiplied.
        return np.asarray(np.exp(_NEIGHBOURS * votes / (voters + 0.3)))

    def _remembered_surfaces(self, memory: SceneGraph) -> Floats:
        known = np.zeros((self.places.count, LAYERS))
        for node in memory.layer("surface"):
            if node.outline and 0 < (layer := round(node.position[2] / LAYER_M)) < LAYERS:
                known[self.places.inside(node.outline), layer] = 1
        return known

    def _with_memory(self, weights: Floats) -> Floats:
        if not self._last_seen:
            return weights
        there = np.zeros_like(weights)
        for node in self._last_seen:
            cells, gaps_m = self._around(node)
            layer = int(np.clip(round((node.position[2] - node.size[2] / 2) / LAYER_M), 0, LAYERS - 1))
            there[cells, layer] += node.confidence * (gaps_m < 0.1 + node.uncertainty_m)
        still_there = self._past.stays(0.2 if self._kind.moves else _STILL_THERE) * max(
            node.confidence for node in self._last_seen
        )
        return np.asarray((1 - still_there) * weights + still_there * there / max(there.sum(), 1e-9))


def _gaps_m(point_m: Floats, nodes: list[Node]) -> Floats:
    plans_m = np.reshape([(*node.position[:2], *node.size[:2]) for node in nodes], (-1, 4))
    return gap_to_box_m(point_m[:2], plans_m[:, :2], plans_m[:, 2:])


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"

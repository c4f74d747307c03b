"""Embeddings of things, in frames and in users' photos (docs/examples.md)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from sgg_ros.arrays import Floats, Mask, Pixels
from sgg_ros.graph.appearance import FEATURES, Example, unit
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.perception.appearance.cutouts import Cutout
from sgg_ros.perception.appearance.dino import Dino
from sgg_ros.perception.appearance.foreground import foregrounds
from sgg_ros.perception.detections import areas, intersections, iou
from sgg_ros.perception.detectors.canvas import resized
from sgg_ros.perception.lifting import MASK_SIDE, own_masks
from sgg_ros.perception.proposals import SIZES_M
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.photos import pixels_of

_SEEN_AT_PX = (24, 44, 90)
_LEAST_COLORS, _MOST_AN_EXAMPLE = 0.62, 4
_MOST_EMBEDDED = 16
_SAME_IOU, _PART = 0.5, 0.7


class Embedder:
    def __init__(self, settings: PerceptionSettings) -> None:
        self._dino, self._embeds_all = Dino(settings), settings.embed

    def of_photo(self, photo: bytes) -> tuple[Floats, Pixels, Floats]:
        """The embeddings of the thing in it, the photo's pixels, and the thing's box in those."""
        color, own = pixels_of(photo)
        masks = foregrounds(color, self._dino.features) if own is None else [own]
        cutouts = [cutout for mask in masks for cutout in _from_afar(color, mask)]
        return self._embed(cutouts), color, _box_around(masks[0])

    def recognised(
        self,
        frame: Frame,
        detected: Sequence[LocalObject],
        proposed: Sequence[LocalObject],
        examples: Sequence[Example],
    ) -> tuple[LocalObject, ...]:
        """The detected things and the proposals that look like an example, which gives them its label."""
        labels = {example.label for example in examples}
        suited = [thing for thing in detected if kind_of(thing.label).is_portable or thing.label in labels]
        # To the detector, a doll is a person.
        misnamed = [
            replace(thing, scores={})
            for thing in (detected if examples else ())
            if thing not in suited and thing.has_depth and thing.size_m.max() < SIZES_M[1]
        ]
        things = list(suited)
        for thing in (*proposed, *misnamed):
            if iou(_boxes(things), np.array(thing.box)).max(initial=0) < _SAME_IOU:
                things.append(thing)
        boxes = _boxes(things)
        masks = own_masks(frame.depth_m, boxes) if things else ()
        cutouts = [Cutout.of(frame.color, box, mask) for box, mask in zip(boxes, masks, strict=True)]
        chosen = set(range(min(len(suited), _MOST_EMBEDDED)) if self._embeds_all else ())
        for example in examples:
            chosen.update(np.flatnonzero(_worth_embedding(cutouts, example)).tolist())
        objects, added = list(detected), []
        for index, embedding in zip(
            sorted(chosen), self._embed([cutouts[i] for i in sorted(chosen)]), strict=True
        ):
            thing = _labelled(replace(things[index], embedding=embedding), examples)
            if index < len(suited):
                objects[thing.id] = thing
            elif thing.scores:
                added.append(thing)
        for thing in sorted(added, key=lambda thing: -thing.score):
            better = _boxes([o for o in objects if max(e.score(o) for e in examples) >= thing.score])
            box = np.array(thing.box)
            if not (intersections(better, box) > _PART * np.minimum(areas(better), areas(box))).any():
                objects.append(replace(thing, id=len(objects)))
        return tuple(objects)

    def _embed(self, cutouts: Sequence[Cutout]) -> Floats:
        if not cutouts:
            return np.empty(0)
        whole, patches = self._dino.features(np.array([cutout.on_grey for cutout in cutouts]))
        grid = (math.isqrt(patches.shape[1]),) * 2
        own = np.array([cv2.resize(each.own, grid, interpolation=cv2.INTER_AREA).ravel() for each in cutouts])
        features = unit(whole + unit((patches * own[..., None]).sum(axis=1)))
        return unit(np.hstack([features, [cutout.colors for cutout in cutouts]]))


def _box_around(mask: Mask) -> Floats:
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return np.array([x, y, x + width, y + height], float)


def _from_afar(color: Pixels, mask: Mask) -> Iterator[Cutout]:
    """A photo is sharper than anything that the robot sees."""
    box = _box_around(mask)
    x0, y0, x1, y1 = box.astype(int)
    shares = cv2.resize(mask[y0:y1, x0:x1].astype(np.float32), (MASK_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    for side_px in _SEEN_AT_PX:
        scale = min(side_px / max(x1 - x0, y1 - y0), 1)
        rows, columns = (math.ceil(scale * side) for side in mask.shape)
        scales = (columns / mask.shape[1], rows / mask.shape[0]) * 2
        yield Cutout.of(resized(color, (rows, columns)), box * scales, shares > shares.max() / 2)


def _worth_embedding(cutouts: Sequence[Cutout], example: Example) -> Mask:
    """Colours are cheap, and rule most things out."""
    wanted = unit(example.embeddings[:, FEATURES:])
    alike = np.array([(wanted @ cutout.colors).max() for cutout in cutouts])
    return np.asarray((alike >= _LEAST_COLORS) & (np.argsort(np.argsort(-alike)) < _MOST_AN_EXAMPLE))


def _labelled(thing: LocalObject, examples: Sequence[Example]) -> LocalObject:
    scores = dict(thing.scores)
    for example in examples:
        if (score := example.score(thing)) > scores.get(example.label, 0):
            scores[example.label] = score
    return replace(thing, scores=scores)


def _boxes(things: Sequence[LocalObject]) -> Floats:
    return np.array([thing.box for thing in things]).reshape(-1, 4)

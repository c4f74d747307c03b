"""Search by example: embeddings of things in users' photos and in frames (docs/examples.md)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from threading import Lock

import cv2
import numpy as np

from sgg_ros.arrays import Floats, Mask, Pixels
from sgg_ros.graph.appearance import FEATURES, Example, PhotoSet, unit
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.perception.appearance.cutouts import Cutout
from sgg_ros.perception.appearance.dino import Dino
from sgg_ros.perception.appearance.foreground import foregrounds
from sgg_ros.perception.detections import areas, intersections, iou
from sgg_ros.perception.detectors import Detect
from sgg_ros.perception.detectors.canvas import resized
from sgg_ros.perception.lifting import MASK_SIDE, lift_objects, own_masks
from sgg_ros.perception.proposals import SIZES_M, propose_boxes
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.photos import pixels_of

_SEEN_AT_PX = (24, 44, 90)  # the sizes at which a robot sees things, and so at which a photo is embedded
_MIN_COLOR_LIKENESS = 0.62  # a cosine; below it, a candidate is not embedded
_MAX_PER_EXAMPLE = 4  # candidates embedded in a frame, which bounds its time
_MAX_EMBEDDED = 16  # detections embedded in a frame, with the setting `embed`
_SAME_IOU = 0.5  # from this overlap, a proposal is a thing that is already a candidate
_PART_OVERLAP = 0.7  # share of the smaller box; above it, two boxes show one thing

_SURE_SCORE = 0.98  # a photo takes the detector's label from here; it has called headphones a kite
_PHOTO_BOX_IOU = 0.6  # the overlap of such a detection with the thing in the photo


class Embedder:
    """Embeds things with DINOv2 and a colour histogram, and compares them with examples."""

    def __init__(self, settings: PerceptionSettings) -> None:
        self._dino, self._embeds_all = Dino(settings), settings.embed
        self._embedding = Lock()

    def of_photo(self, photo: bytes) -> tuple[Floats, Pixels, Floats]:
        """Return the embeddings of the photo's thing, the photo's pixels, and the thing's box."""
        color, own = pixels_of(photo)
        masks = foregrounds(color, self._dino.features) if own is None else [own]
        cutouts = [cutout for mask in masks for cutout in _downscaled_cutouts(color, mask)]
        return self._embed(cutouts), color, _box_around(masks[0])

    def example(self, thing: PhotoSet, detect: Detect, labels: Sequence[str]) -> Example:
        """Embed a thing's photos. Its label is its kind, or else the detector's label, or else its name."""
        embeddings, colors, boxes = zip(*map(self.of_photo, thing.photos), strict=True)
        label = thing.kind or _sure_label(colors[0], boxes[0], detect, labels) or thing.name
        return Example(label, np.vstack(embeddings))

    def recognise(
        self, frame: Frame, detected: Sequence[LocalObject], examples: Sequence[Example]
    ) -> tuple[LocalObject, ...]:
        """Embed and relabel the detected objects, and add whatever else looks like an example."""
        boxes: Floats = np.empty((0, 4))
        if examples and frame.depth_m is not None:
            boxes = propose_boxes(frame.depth_m, frame.camera)
        proposed = lift_objects(frame, boxes, [{}] * len(boxes))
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
        chosen = set(range(min(len(suited), _MAX_EMBEDDED)) if self._embeds_all else ())
        for example in examples:
            chosen.update(np.flatnonzero(_worth_embedding(cutouts, example)).tolist())
        objects, added = list(detected), []
        indices = sorted(chosen)
        for index, embedding in zip(indices, self._embed([cutouts[i] for i in indices]), strict=True):
            thing = _labelled(replace(things[index], embedding=embedding), examples)
            if index < len(suited):
                objects[thing.id] = thing
            elif thing.scores:
                added.append(thing)
        for thing in sorted(added, key=lambda thing: -thing.score):
            better = _boxes([o for o in objects if max(e.score(o) for e in examples) >= thing.score])
            box = np.array(thing.box)
            if not (intersections(better, box) > _PART_OVERLAP * np.minimum(areas(better), areas(box))).any():
                objects.append(replace(thing, id=len(objects)))
        return tuple(objects)

    def _embed(self, cutouts: Sequence[Cutout]) -> Floats:
        if not cutouts:
            return np.empty(0)
        with self._embedding:  # the quick and the slow path may each have a thread
            whole, patches = self._dino.features(np.array([cutout.on_grey for cutout in cutouts]))
        grid = (math.isqrt(patches.shape[1]),) * 2
        own = np.array([cv2.resize(each.own, grid, interpolation=cv2.INTER_AREA).ravel() for each in cutouts])
        features = unit(whole + unit((patches * own[..., None]).sum(axis=1)))
        return unit(np.hstack([features, [cutout.colors for cutout in cutouts]]))


def _sure_label(color: Pixels, box: Floats, detect: Detect, labels: Sequence[str]) -> str | None:
    (output,) = detect([color])
    fits = iou(output[:, :4] * (color.shape[1::-1] * 2), box) > _PHOTO_BOX_IOU
    scores = output[fits, 4:].max(axis=0, initial=0)
    label = labels[int(scores.argmax())]
    return label if scores.max() >= _SURE_SCORE and kind_of(label).is_portable else None


def _box_around(mask: Mask) -> Floats:
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return np.array([x, y, x + width, y + height], float)


def _downscaled_cutouts(color: Pixels, mask: Mask) -> Iterator[Cutout]:
    """Shrink the photo's thing, since a photo is sharper than anything that the robot sees."""
    box = _box_around(mask)
    x0, y0, x1, y1 = box.astype(int)
    shares = cv2.resize(mask[y0:y1, x0:x1].astype(np.float32), (MASK_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    for side_px in _SEEN_AT_PX:
        scale = min(side_px / max(x1 - x0, y1 - y0), 1)
        rows, columns = (math.ceil(scale * side) for side in mask.shape)
        scales = (columns / mask.shape[1], rows / mask.shape[0]) * 2
        yield Cutout.of(resized(color, (rows, columns)), box * scales, shares > shares.max() / 2)


def _worth_embedding(cutouts: Sequence[Cutout], example: Example) -> Mask:
    """Pick the cutouts whose colours come nearest. Colours are cheap, and rule most things out."""
    wanted = unit(example.embeddings[:, FEATURES:])
    alike = np.array([(wanted @ cutout.colors).max() for cutout in cutouts])
    return np.asarray((alike >= _MIN_COLOR_LIKENESS) & (np.argsort(np.argsort(-alike)) < _MAX_PER_EXAMPLE))


def _labelled(thing: LocalObject, examples: Sequence[Example]) -> LocalObject:
    scores = dict(thing.scores)
    for example in examples:
        if (score := example.score(thing)) > scores.get(example.label, 0):
            scores[example.label] = score
    return replace(thing, scores=scores)


def _boxes(things: Sequence[LocalObject]) -> Floats:
    return np.array([thing.box for thing in things]).reshape(-1, 4)

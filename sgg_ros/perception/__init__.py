"""Perception, the first stage: a frame goes in, and its local graph comes out. No image goes further.

`Perception.perceive_all` runs the detector, and `build_local_graph` turns its boxes into the graph.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from sgg_ros.graph.appearance import Example, PhotoSet
from sgg_ros.graph.local_graph import LocalGraph
from sgg_ros.graph.vocabulary import Vocabulary
from sgg_ros.perception.blank_frames import is_blank
from sgg_ros.perception.change_detection import DetectionCache
from sgg_ros.perception.detections import Detections, merge_duplicates
from sgg_ros.perception.detector_choice import Detectors
from sgg_ros.perception.detectors import Detector
from sgg_ros.perception.false_positives import without_parts
from sgg_ros.perception.lifting import depth_grid_m, lift_objects
from sgg_ros.perception.relations import Relater
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.frame import Frame

if TYPE_CHECKING:
    from sgg_ros.perception.appearance import Embedder


class Perception:
    """Holds the models, and turns frames into local graphs.

    For unrelated photos, set `is_stream` false. With `only`, it looks for those words and nothing else.
    """

    def __init__(
        self, settings: PerceptionSettings | None = None, is_stream: bool = True, only: Sequence[str] = ()
    ) -> None:
        self._settings = settings = settings or PerceptionSettings()
        self.relater = Relater(settings)
        self._detectors = Detectors(settings, is_stream)
        self.takes_prompts = self._detectors.takes_words
        self._cache = DetectionCache() if is_stream and settings.skip_still else None
        self._examples: tuple[Example, ...] = ()
        self._asked: Sequence[str] = ()
        self._embedder = self._loaded_embedder if settings.embed else None
        self.labels, self._detect = self._detectors.for_only(only) if only else self._detectors.for_also(())

    @property
    def detector(self) -> Detector:
        """The quick detector."""
        return self._detectors.quick

    def check_knows(self, words: Sequence[str]) -> None:
        """Refuse a word that the settings leave no detector for."""
        if not self.takes_prompts:
            for word in words:
                Vocabulary(self._detectors.card.labels).resolve(word)

    def perceive(self, frame: Frame) -> LocalGraph:
        return self.perceive_all([frame])[0]

    def perceive_all(self, frames: Sequence[Frame]) -> list[LocalGraph]:
        """Return the local graph of each camera's frame. The detector runs on them as one batch."""
        if self._cache:
            outputs = self._cache.detect_changed(self._detect, frames)
        else:
            outputs = self._detect([frame.color for frame in frames])
        graphs = []
        for frame, output in zip(frames, outputs, strict=True):
            detections = Detections.above(self._settings.min_score, output, frame.camera, self.labels)
            graphs.append(build_local_graph(frame, detections, self.relater, self._embedder, self._examples))
        return graphs

    def prepare(self, labels: Sequence[str]) -> None:
        """Do the slow part of `prompt`, such as a download. Another thread may go on perceiving."""
        self._detectors.prepare(self._by_word(labels))

    def prompt(self, labels: Sequence[str]) -> None:
        """Look for these labels too, until the next call."""
        if self.takes_prompts:
            self.labels, self._detect = self._detectors.for_also(self._by_word(labels))
            self._asked = labels
            if self._cache:
                self._cache.clear()

    def _by_word(self, labels: Sequence[str]) -> Sequence[str]:
        """A thing that photos show needs no second search by its name."""
        shown = {example.label for example in self._examples}
        return [label for label in labels if label not in shown or self._detectors.card.takes_prompts]

    def look_for(self, things: Sequence[PhotoSet]) -> tuple[Example, ...]:
        """Recognise the things in these photos in every frame, until the next call."""
        self._examples = tuple(self._loaded_embedder.example(t, self.detector, self.labels) for t in things)
        self._embedder = self._loaded_embedder if things or self._settings.embed else None
        if things and self._asked:  # a name may have come before its photos, as after a node's restart
            self.prompt(self._asked)
        return self._examples

    @cached_property
    def _loaded_embedder(self) -> "Embedder":
        from sgg_ros.perception.appearance import Embedder  # it loads torch, which most searches do not need

        return Embedder(self._settings)


def build_local_graph(
    frame: Frame,
    detections: Detections,
    relater: Relater,
    embedder: "Embedder | None" = None,
    examples: Sequence[Example] = (),
) -> LocalGraph:
    """Clean up the detector's boxes, lift them to 3D objects, and relate those objects."""
    detections = merge_duplicates(detections)
    if frame.depth_m is not None:
        detections = without_parts(detections, frame.depth_m, frame.camera)
    objects = lift_objects(frame, detections.boxes, detections.label_scores())
    if embedder:
        objects = embedder.recognise(frame, objects, examples)
    relations = relater.relate(objects, frame.camera, frame.color)
    grid_m = depth_grid_m(frame)  # it tells the later stages what was not there
    blank = is_blank(frame.color, grid_m)
    return LocalGraph(frame.stamp_s, frame.frame_id, frame.camera, objects, relations, grid_m, blank)

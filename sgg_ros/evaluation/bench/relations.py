"""The relation model, beside the table of counts that is the least any model could cost."""

from collections.abc import Iterator

import numpy as np

from sgg_ros.evaluation.bench.measure import Row, Timing, times_of
from sgg_ros.evaluation.bench.perception import crowded_outputs
from sgg_ros.evaluation.bench.rig import Rig
from sgg_ros.graph.vocabulary import Vocabulary
from sgg_ros.perception.detections import Detections
from sgg_ros.perception.lifting import lift_objects
from sgg_ros.perception.relations import Relater

_ROUNDS = 4


def relations(rig: Rig) -> Iterator[Row]:
    """From labelled boxes to the graph's relations. The first round fills both sides' caches of labels."""
    frame, labels = rig.frames[0], Vocabulary().labels
    sides = Relater(rig.settings), Relater(rig.settings.model_copy(update={"relation_model": "freq"}))
    found = [Detections.above(0.5, output, frame.camera, labels) for output in crowded_outputs(len(labels))]
    scenes = [lift_objects(frame, each.boxes, each.label_scores()) for each in found]

    def times_s(side: Relater, count: int) -> list[float]:
        return times_of(lambda objects: side.relate(objects[:count], frame.camera, frame.color), scenes)

    for count in 10, 30:
        rounds = np.array([[times_s(side, count) for side in sides] for _ in range(1 + _ROUNDS)])
        ours, peer = (Timing.of(side.ravel().tolist()) for side in rounds[1:].swapaxes(0, 1))
        yield Row(f"{count} objects", ours, peer)

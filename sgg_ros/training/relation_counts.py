"""Training FREQ is counting."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from sgg_ros.graph.vocabulary import common_name, predicate_names
from sgg_ros.perception.relations.frequency import LAYOUTS, RelationCounts, layout
from sgg_ros.training.vrd import AnnotatedImage


def count_relations(images: Iterable[AnnotatedImage], source: str) -> RelationCounts:
    """Synonyms are counted together, so "beside" and "near" do not split the vote."""
    triplets: Counter[tuple[str, str, str]] = Counter()
    in_layout: dict[str, list[int]] = defaultdict(lambda: [0] * LAYOUTS)
    pairs = np.zeros(LAYOUTS, int)
    for image in images:
        layouts = layout(image.boxes[:, None], image.boxes)
        pairs += np.bincount(layouts[~np.eye(len(layouts), dtype=bool)], minlength=LAYOUTS)
        relations = {(s, predicate_names().get(name, name), o) for s, name, o in image.relations if s != o}
        for subject, predicate, thing in relations:
            triplets[common_name(image.labels[subject]), predicate, common_name(image.labels[thing])] += 1
            in_layout[predicate][layouts[subject, thing]] += 1
    return RelationCounts(
        source=source,
        triplets=[(*triplet, count) for triplet, count in sorted(triplets.items())],
        layouts=dict(sorted(in_layout.items())),
        pairs_in_layout=pairs.tolist(),
    )

"""Training FREQ is counting."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.ontology import load_ontology
from sgg_ros.graph.vocabulary import common_name
from sgg_ros.perception.relations.frequency import LAYOUTS, RelationCounts, backed_off, layout
from sgg_ros.training.relations.annotated import AnnotatedImage, count_triplets

_MAX_CELLS = 10**8  # a limit on the table of labels, labels and predicates: 400 MB


def count_relations(images: Iterable[AnnotatedImage], source: str) -> RelationCounts:
    """Count the triplets and layouts. Synonyms count together, so "beside" and "near" are one."""
    triplets: Counter[tuple[str, str, str]] = Counter()
    in_layout: dict[str, list[int]] = defaultdict(lambda: [0] * LAYOUTS)
    pairs = np.zeros(LAYOUTS, int)
    for image in images:
        layouts = layout(image.boxes[:, None], image.boxes)
        pairs += np.bincount(layouts[~np.eye(len(layouts), dtype=bool)], minlength=LAYOUTS)
        relations = {(s, load_ontology().meaning(name), o) for s, name, o in image.relations if s != o}
        for subject, predicate, thing in relations:
            triplets[common_name(image.labels[subject]), predicate, common_name(image.labels[thing])] += 1
            in_layout[predicate][layouts[subject, thing]] += 1
    return RelationCounts(
        source=source,
        triplets=[(*triplet, count) for triplet, count in sorted(triplets.items())],
        layouts=dict(sorted(in_layout.items())),
        pairs_in_layout=pairs.tolist(),
    )


def label_counts(images: list[AnnotatedImage], labels: Sequence[str], predicates: Sequence[str]) -> Floats:
    """(subject's label, object's label, predicate), in the data set's own words."""
    if len(labels) ** 2 * len(predicates) > _MAX_CELLS:
        raise InputError(f"{len(labels)} labels and {len(predicates)} predicates are too many to tabulate")
    row, column = ({name: index for index, name in enumerate(names)} for names in (labels, predicates))
    counts = np.zeros((len(labels), len(labels), len(predicates)), np.float32)
    for (subject, predicate, thing), count in count_triplets(images).items():
        counts[row[subject], row[thing], column[predicate]] = count
    return counts


def together(images: list[AnnotatedImage], labels: Sequence[str]) -> Floats:
    """(labels, labels): of the images that have the row's label, the share that have the column's."""
    row, counts = {label: index for index, label in enumerate(labels)}, np.zeros((len(labels),) * 2)
    for image in images:
        present = [row[label] for label in set(image.labels)]
        counts[np.ix_(present, present)] += 1
    return np.asarray(counts / counts.diagonal()[:, None], np.float32)


def frequencies(counts: Floats, discount: float = 0) -> Floats:
    """P(predicate | labels) from `label_counts`. `discount` is taken off the count of each triplet."""
    usual = counts.sum(axis=(0, 1)) / counts.sum()
    of_pairs = np.maximum(counts - discount, 0)
    return backed_off(of_pairs, counts.sum(axis=1, keepdims=True), counts.sum(axis=0), usual)

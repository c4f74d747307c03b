"""Recall in its usual forms, in percent. docs/training.md defines each."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np

from sgg_ros.arrays import Floats, Mask
from sgg_ros.evaluation.relations import matching
from sgg_ros.evaluation.relations.predictions import Ranking
from sgg_ros.graph.ontology import Ontology
from sgg_ros.training.relations.annotated import AnnotatedImage

DEPTHS = 20, 50, matching.DEEPEST  # the usual values of K in recall at K


class RecallScores:
    """The recalls of one task, over many images. `seen` has the triplets of the training split.

    If `pooled`, as is usual on VRD, all relations count alike and a triplet finds at most one. Otherwise, as
    on Visual Genome, all images count alike and a triplet finds all that it fits.
    """

    def __init__(
        self, task: str, seen: Collection[tuple[str, str, str]], ontology: Ontology, pooled: bool
    ) -> None:
        self._task, self._seen, self._ontology, self._pooled = task, seen, ontology, pooled
        self._columns: dict[str, list[Any]] = defaultdict(list)
        self._images = 0

    def add(self, image: AnnotatedImage, guess: Ranking) -> None:
        truth = Ranking.listed(image.labels, image.boxes, image.relations)
        best = matching.constrained(guess)
        if self._task == "predicate_detection":
            guess = matching.on_annotated_pairs(guess, truth, repeated=False)
            best = matching.on_annotated_pairs(best, truth, repeated=True)
        alike = (matching.in_common_words(graph, self._ontology) for graph in (best, truth))
        columns: dict[str, Any] = {
            "image": [self._images] * len(image.relations),
            "predicate": [predicate for _, predicate, _ in image.relations],
            "is_new": [triplet not in self._seen for triplet in image.triplets],
            "constrained": matching.ranks(best, truth, self._pooled),
            "unconstrained": matching.ranks(guess, truth, self._pooled),
            "synonyms": matching.ranks(next(alike), next(alike), self._pooled),
            "unlabelled": matching.ranks(best, truth, self._pooled, by_label=False),
            "objects": matching.objects_found(guess, truth),
        }
        for name, values in columns.items():
            self._columns[name].extend(values)
        self._images += 1

    def by_image(self, depth: int) -> tuple[Floats, Floats]:
        """What each image adds to the top and to the bottom of the fraction that is constrained recall."""
        image = np.unique(self._columns["image"], return_inverse=True)[1]
        hits = np.less(self._columns["constrained"], depth)
        found, true = np.bincount(image, hits).astype(float), np.bincount(image).astype(float)
        return (found, true) if self._pooled else (found / true, true / true)

    def summary(self) -> dict[str, Any]:
        column = {name: np.array(values) for name, values in self._columns.items()}
        predicates = {name: column["predicate"] == name for name in sorted(set(self._columns["predicate"]))}

        def recall(hits: Mask, among: Mask | slice = slice(None)) -> float:
            groups = np.unique(column["image"][among] * (not self._pooled), return_inverse=True)[1]
            return float(100 * np.mean(np.bincount(groups, hits[among]) / np.bincount(groups)))

        def recalls(hits: Mask) -> dict[str, float | None]:
            is_new = column["is_new"]
            return {
                "recall": round(recall(hits), 2),
                "mean_recall": round(float(np.mean([recall(hits, own) for own in predicates.values()])), 2),
                "zero_shot_recall": round(recall(hits, is_new), 2) if is_new.any() else None,
            }

        tables = {
            form: {str(depth): recalls(column[form] < depth) for depth in DEPTHS}
            for form in ("constrained", "unconstrained", "synonyms")
        }
        for depth in DEPTHS if self._task in ("sgcls", "sgdet") else ():
            parts = column["objects"], column["unlabelled"] < depth, column["constrained"] < depth
            tables["constrained"][str(depth)]["sggen_plus"] = round(100 * float(np.hstack(parts).mean()), 2)
        hits = column["constrained"] < matching.DEEPEST
        by_predicate = {name: round(recall(hits, own), 2) for name, own in predicates.items()}
        return {**recalls(hits), **tables, "by_predicate": by_predicate}

"""Relation models, or another tool's predictions, scored on a data set."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sgg_ros.evaluation.relations.predictions import NOTHING, Ranking, read_predictions
from sgg_ros.evaluation.relations.scores import RecallScores
from sgg_ros.evaluation.relations.tasks import NEED_PIXELS, TASKS, TaskRunner
from sgg_ros.graph.ontology import load_ontology
from sgg_ros.perception.relations.model import RelationModel
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.progress import console, tracked
from sgg_ros.sensing.images import check_image
from sgg_ros.training.relations.annotated import AnnotatedImage, count_triplets, labels_in


@dataclass(frozen=True)
class Benchmark:
    """The images that are scored, and how they are scored."""

    training: list[AnnotatedImage]  # they tell which triplets are zero-shot
    images: list[AnnotatedImage]
    pooled: bool  # as in `RecallScores`
    settings: PerceptionSettings

    def score_model(self, model: RelationModel, tasks: Sequence[str] = ()) -> dict[str, Any]:
        """Score a model on these tasks, or by default on every task that the files allow."""
        if not tasks:
            tasks = [task for task in TASKS if task not in NEED_PIXELS or self.images[0].path.exists()]
            if len(tasks) < len(TASKS):
                console().print(f"Leaving out SGCls and SGDet: there is no image {self.images[0].path}.")
        for image in self.images if set(tasks) & set(NEED_PIXELS) else ():
            check_image(image.path)
        return self._summary(self.examine(model, tasks))

    def examine(self, model: RelationModel, tasks: Sequence[str]) -> dict[str, RecallScores]:
        runner = TaskRunner(model, labels_in(self.training), self.settings)
        return self._score(runner.prepared(self.images), tasks, runner.guess)

    def score_file(self, path: Path, tasks: Sequence[str], unscored: Iterable[str] = ()) -> dict[str, Any]:
        """Score a file of predictions, which may also answer for the images that `unscored` names."""
        guesses = read_predictions(path, {*unscored, *(image.name for image in self.images)})
        scores = self._score(self.images, tasks, lambda _, image: guesses.get(image.name, NOTHING))
        return self._summary(scores)

    def _score(
        self,
        images: list[AnnotatedImage],
        tasks: Sequence[str],
        guess: Callable[[str, AnnotatedImage], Ranking],
    ) -> dict[str, RecallScores]:
        seen, ontology = count_triplets(self.training), load_ontology(self.settings.ontology)
        scores = {task: RecallScores(task, seen, ontology, self.pooled) for task in tasks}
        for image in tracked(images, "scoring", len(images)):
            for task, own in scores.items():
                own.add(image, guess(task, image))
        return scores

    def _summary(self, scores: dict[str, RecallScores]) -> dict[str, Any]:
        seen = count_triplets(self.training)
        triplets = [triplet for image in self.images for triplet in image.triplets]
        return {
            "images": len(self.images),
            "relations": len(triplets),
            "zero_shot_relations": sum(triplet not in seen for triplet in triplets),
            **{task: own.summary() for task, own in scores.items()},
        }

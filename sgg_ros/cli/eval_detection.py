"""`sgg-ros eval detection`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from sgg_ros.cli.terminal import AsJson, ConfigFile, perception_settings, report

_LEAST_SCORE = 0.01  # average precision needs the weak detections too


def detection(
    data: Annotated[Path, typer.Option(help="A folder with images/ and ground-truth/; see docs/formats.md.")],
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Score perception on labelled photos, as `detect --labels` would look for their classes."""
    from sgg_ros.evaluation.detection import score_detector
    from sgg_ros.perception import Perception
    from sgg_ros.training.labelled_photos import labels_in, read_labelled_photos

    settings = perception_settings(config).model_copy(update={"min_score": _LEAST_SCORE})
    photos = read_labelled_photos(data)
    perception = Perception(settings, is_stream=False, only=labels_in(photos))
    scores = score_detector(perception.perceive, photos)
    report(as_json, scores, _lines(scores))


def _lines(scores: dict[str, Any]) -> Iterator[str]:
    yield f"{'class':24}{'things':>8}{'AP':>8}"
    for label, row in scores["classes"].items():
        yield f"{label:24}{row['things']:8}{row['ap']:8.2f}"
    yield f"mAP at IoU 0.5: {scores['map']:.3f}, in {scores['photos']} photos"
    for row in scores["calibration"]:
        yield "of {detections} detections that score about {score:.2f}, {right:.0%} are right".format(**row)
    if scores["calibration"]:
        yield f"calibration error: {scores['calibration_error']:.3f}"

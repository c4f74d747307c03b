"""`sgg-ros eval detection`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from sgg_ros.cli.terminal import AsJson, ConfigFile, report
from sgg_ros.errors import InputError

_LEAST_SCORE = 0.01  # average precision needs the weak detections too


def detection(
    data: Annotated[
        Path | None, typer.Option(help="A folder with images/ and ground-truth/; see docs/formats.md.")
    ] = None,
    homes: Annotated[
        int | None,
        typer.Option(min=1, max=10_000, help="Or look at small things from afar, in so many homes."),
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, help="The first home. Those below 100 were used for tuning.")
    ] = 1000,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Score perception on labelled photos, as `detect --labels` would look for their classes."""
    if (data is None) == (homes is None):
        raise InputError("give either --data, a folder of labelled photos, or a number of --homes")
    from sgg_ros.config import load_config
    from sgg_ros.perception import Perception
    from sgg_ros.progress import tracked

    settings = load_config(config)
    if data:
        from sgg_ros.evaluation.detection import score_detector
        from sgg_ros.training.labelled_photos import labels_in, read_labelled_photos

        photos, lenient = (
            read_labelled_photos(data),
            settings.perception.model_copy(update={"min_score": _LEAST_SCORE}),
        )
        scores = score_detector(Perception(lenient, is_stream=False, only=labels_in(photos)).perceive, photos)
        report(as_json, scores, _lines(scores))
    elif homes:
        from sgg_ros.evaluation.small_things import score_small_things

        seeds = tracked(range(seed, seed + homes), "looking", homes)
        scores = score_small_things(Perception(settings.perception, is_stream=False), seeds, settings.robot)
        rows = {**scores["classes"], "all": scores}
        lines = [f"{label:12}{row['detected']:4} of {row['things']}" for label, row in rows.items()]
        report(as_json, scores, [*lines, f"wrong detections of these labels: {scores['wrong_detections']}"])


def _lines(scores: dict[str, Any]) -> Iterator[str]:
    yield f"{'class':24}{'things':>8}{'AP':>8}"
    for label, row in scores["classes"].items():
        yield f"{label:24}{row['things']:8}{row['ap']:8.2f}"
    yield f"mAP at IoU 0.5: {scores['map']:.3f}, in {scores['photos']} photos"
    for row in scores["calibration"]:
        yield "of {detections} detections that score about {score:.2f}, {right:.0%} are right".format(**row)
    if scores["calibration"]:
        yield f"calibration error: {scores['calibration_error']:.3f}"

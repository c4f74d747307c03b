"""`sgg-ros eval relations` and `sgg-ros eval models`."""

from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sgg_ros.cli.terminal import AsJson, ConfigFile, perception_settings, report
from sgg_ros.errors import InputError

if TYPE_CHECKING:
    from sgg_ros.perception.relations.model import RelationModel
    from sgg_ros.perception.settings import PerceptionSettings
_COLUMNS = {  # of `eval models`: each score's heading
    "recall": "recall",
    "mean_recall": "mean recall",
    "zero_shot_recall": "zero-shot",
    "predcls_recall": "PredCls R@50",
    "latency_ms": "latency, ms",
    "size_mb": "size, MB",
    "training_s": "training, s",
}


class Task(str, Enum):
    """The values of `--task`."""

    predicate_detection = "predicate_detection"
    predcls = "predcls"
    sgcls = "sgcls"
    sgdet = "sgdet"


class Split(str, Enum):
    """The values of `--split`."""

    test = "test"
    validation = "validation"


DataSetName = Annotated[str, typer.Option(help="vrd, vg150, simulator or own.")]
DataFolder = Annotated[Path, typer.Option(help="The data set's folder.")]


def relations(
    dataset: DataSetName,
    data: DataFolder,
    model: Annotated[
        str | None, typer.Option(help="What --weights holds; without them default, freq or freq-overlap.")
    ] = None,
    weights: Annotated[Path | None, typer.Option(help="A file from `sgg-ros train`.")] = None,
    predictions: Annotated[Path | None, typer.Option(help="Another tool's, for one --task.")] = None,
    task: Annotated[list[Task] | None, typer.Option(help="[default: all that the files allow]")] = None,
    split: Annotated[Split, typer.Option(help="Validation is what training held out.")] = Split.test,
    debias: Annotated[str | None, typer.Option(help="none, logit or tde.")] = None,
    debias_strength: Annotated[float | None, typer.Option(help="1 takes the whole bias away.")] = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Score a relation model, or a file of predictions, on a data set."""
    from sgg_ros.evaluation.relations import Benchmark
    from sgg_ros.evaluation.relations.baseline import BASELINES, LabelFrequencies
    from sgg_ros.perception.relations.learned import LearnedModel
    from sgg_ros.perception.settings import PerceptionSettings
    from sgg_ros.settings import validate
    from sgg_ros.training.relations.data_sets import VALIDATION, data_set, held_out

    tasks = [each.value for each in task or ()]
    if predictions and (model or weights or debias or len(tasks) != 1):
        raise InputError("--predictions: give the one --task that they answer, and no model")
    given = {
        "relation_model": weights and str(weights),
        "relation_class": model if ":" in (model or "") else None,
        "debias": debias,
        "debias_strength": debias_strength,
    }
    values = perception_settings(config).model_dump() | {k: v for k, v in given.items() if v is not None}
    settings, source = validate(PerceptionSettings, values, "options"), data_set(dataset)
    is_baseline = model in BASELINES and not weights
    loaded = None if predictions or is_baseline else _loaded(model, settings)
    training, empty = source.read_with_empty(data, "train")
    if split is Split.test:
        images, empty = source.read_with_empty(data, "test")
    else:
        share = VALIDATION
        if isinstance(loaded, LearnedModel):
            share = loaded.header.training.get("validation", 0)
        training, images = held_out(training, share)
        if not any(image.relations for image in images):
            raise InputError("--split validation: this model's training held no relations out")
    benchmark = Benchmark(training, images, source.pooled, settings)
    if predictions:
        results = benchmark.score_file(predictions, tasks, empty)
    else:
        results = benchmark.score_model(loaded or LabelFrequencies(str(model), training), tasks)
    report(as_json, results, _lines(results))


def _loaded(name: str | None, settings: "PerceptionSettings") -> "RelationModel":
    from sgg_ros.perception.relations.loading import load_model

    model = load_model(settings)
    if name not in (None, model.name):
        source = settings.relation_model or "the shipped file"
        raise InputError(f"--model {name}: {source} holds {model.name}; give --weights from `sgg-ros train`")
    return model


def _lines(results: dict[str, Any]) -> Iterator[str]:
    yield "{images} images, {relations} relations, {zero_shot_relations} of them zero-shot".format(**results)
    for task in (each.value for each in Task if each.value in results):
        depths = "".join(f"{depth:>8}" for depth in results[task]["constrained"])
        yield f"\n{task + ', percent at':44}{depths}"
        for form in "constrained", "unconstrained", "synonyms":
            table = results[task][form].values()
            for score in next(iter(table)):
                cells = ("-" if row[score] is None else f"{row[score]:.2f}" for row in table)
                yield f"  {form:16}{score:26}" + "".join(f"{cell:>8}" for cell in cells)


def models(
    dataset: DataSetName,
    data: DataFolder,
    models: Annotated[
        str | None,
        typer.Option(help="Names, with commas; NAME+energy adds the energy-based loss. [default: all]"),
    ] = None,
    out: Annotated[Path, typer.Option(help="Trained models are kept here.")] = Path("out/models"),
    split: Annotated[Split, typer.Option(help="Validation is what training held out.")] = Split.test,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the data. [default: 30]")] = None,
    as_json: AsJson = False,
) -> None:
    """Train relation models on equal terms, and tabulate them. Run it again to resume."""
    from sgg_ros.evaluation.relations.comparison import MODELS, Comparison
    from sgg_ros.training.relations.data_sets import data_set

    names = list(dict.fromkeys(map(str.strip, models.split(",")))) if models else MODELS
    rows = dict(Comparison(data_set(dataset), data, out, epochs).rows(names, split.value))
    report(as_json, {"models": rows}, _model_lines(rows))


def _model_lines(rows: dict[str, dict[str, Any]]) -> Iterator[str]:
    table = [["model", *_COLUMNS.values()]] + [
        [name, *("" if row[key] is None else f"{row[key]:.1f}" for key in _COLUMNS)]
        for name, row in rows.items()
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    for cells in table:
        yield "| " + " | ".join(map(str.ljust, cells, widths)) + " |"
    for name, row in rows.items():
        for task, steps in row.get("steps", {}).items():
            interval = " (95%: {:+.2f} to {:+.2f})".format(*steps["interval"]) if steps["interval"] else ""
            recalls = "first step {first}, last {last}, {gain:+}".format(**steps)
            yield f"\n{name}, {task}: {recalls}{interval}"

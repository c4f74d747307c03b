"""`sgg-ros eval models`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from sgg_ros.cli.eval_relations import DataFolder, DataSetName, Split
from sgg_ros.cli.terminal import AsJson, report

_COLUMNS = {
    "recall": "recall",
    "mean_recall": "mean recall",
    "zero_shot_recall": "zero-shot",
    "predcls_recall": "PredCls R@50",
    "latency_ms": "latency, ms",
    "size_mb": "size, MB",
    "training_s": "training, s",
}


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
    report(as_json, {"models": rows}, _lines(rows))


def _lines(rows: dict[str, dict[str, Any]]) -> Iterator[str]:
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
            yield f"\n{name}, {task}: first step {{first}}, last {{last}}, {{gain:+}}{interval}".format(
                **steps
            )

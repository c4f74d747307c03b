"""`sgg-ros eval graphs`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from sgg_ros.cli.terminal import AsJson, report


def graphs(
    data: Annotated[Path, typer.Option(help="The folder of 3DSSG.")],
    seed: Annotated[int, typer.Option(min=0, max=10**9, help="Of the networks and their samples.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Train LaGraph and VarScene, and score them beside their baselines on held-out rooms."""
    from sgg_ros.research.evaluation import evaluate_graph_models

    results = evaluate_graph_models(data, seed)
    report(as_json, results, _lines(results))


def _lines(results: dict[str, Any]) -> Iterator[str]:
    yield "; ".join(
        f"{part.replace('_', ' ')}: {results[part]['rooms']} rooms, {results[part]['scans']} scans"
        for part in ("training", "held_out")
    )
    for title in "naming", "sampling":
        rows = {name: row for name, row in results[title].items() if name != "lead"}
        columns = list(next(iter(rows.values())))
        for name, row in {title: dict(zip(columns, columns, strict=True)), **rows}.items():
            yield f"{name:24}" + "  ".join(f"{row.get(key, '')!s:>{max(len(key), 6)}}" for key in columns)
        for name, (low, high) in results[title]["lead"].items():
            yield f"  95% interval of the lead ({name}): {low} to {high}"

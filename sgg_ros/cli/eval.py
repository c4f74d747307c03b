"""`sgg-ros eval`."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from sgg_ros.cli.terminal import AsJson, ConfigFile, Detector, WhichDetector, report

app = typer.Typer(
    help="Score a stage against the simulator's truth.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def fusion(
    seed: Annotated[
        int, typer.Option(min=0, help="The first home. Those below 100 were used for tuning.")
    ] = 1000,
    homes: Annotated[int, typer.Option(min=1, max=10_000, help="How many homes to walk through.")] = 5,
    perception: WhichDetector = Detector.oracle,
    changes: Annotated[bool, typer.Option(help="Walk again after things have moved.")] = True,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Walk through generated homes, and score the graph beside a baseline."""
    from sgg_ros.config import load_config
    from sgg_ros.evaluation.fusion import evaluate_fusion
    from sgg_ros.perception import Perception
    from sgg_ros.progress import tracked

    settings = load_config(config)
    model = Perception(settings.perception) if perception is Detector.model else None
    results = evaluate_fusion(tracked(range(seed, seed + homes), "walking", homes), model, settings, changes)
    report(as_json, results, _lines(results))


def _lines(results: dict[str, Any]) -> Iterator[str]:
    yield f"{results['homes']} homes, {results['frames']} frames, {results['objects']} objects"
    rows = results["methods"] | {f"drift, {name}": row for name, row in results["loop_closure"].items()}
    columns = list(rows["default"])
    yield " " * 18 + "".join(f"{column:>16}" for column in columns)
    for name, row in rows.items():
        yield f"{name:18}" + "".join(f"{row[column]!s:>16}" for column in columns)
    for change, counts in results["changes"].items():
        yield f"things that {change}: {counts['followed']} of {counts['of']} followed by three clear looks"

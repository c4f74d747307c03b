"""`sgg-ros eval learning`."""

from typing import Annotated

import typer

from sgg_ros.cli.terminal import AsJson, ConfigFile, report


def learning(
    seed: Annotated[
        int, typer.Option(min=0, max=10**9, help="The first home. Those below 1000 were used for tuning.")
    ] = 1000,
    homes: Annotated[int, typer.Option(min=1, max=10_000, help="How many homes to live in.")] = 10,
    workers: Annotated[int | None, typer.Option(min=1, max=1024, help="[default: one a core]")] = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Search ten times for a thing that is left on one of three unlikely surfaces, keeping the graph."""
    from sgg_ros.config import load_config
    from sgg_ros.evaluation.learning import evaluate_learning

    results = evaluate_learning(range(seed, seed + homes), load_config(config), workers)
    lines = [
        "cost, s " + "".join(f"{cost_s:7.1f}" for cost_s in results["cost_s"]),
        "success " + "".join(f"{share:7.0%}" for share in results["success"]),
        *(
            f"the last against {name.replace('_', ' ')} ({row['cost_s']:.1f} s): {row['cost_ratio']:.2f}"
            for name, row in results["last_against"].items()
        ),
    ]
    report(as_json, results, lines)

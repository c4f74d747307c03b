"""`sgg-ros train`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from sgg_ros.cli.terminal import AsJson, report
from sgg_ros.errors import InputError


class Model(str, Enum):
    freq = "freq"
    placements = "placements"
    oracle = "oracle"
    homes = "homes"


_DATASETS = {
    Model.freq: "vrd",
    Model.placements: "procthor+3dssg+vg150",
    Model.oracle: "simulator",
    Model.homes: "housekeep",
}


def train(
    model: Annotated[
        Model, typer.Option(help="Relations, the planner's prior, the oracle's errors, or homes.")
    ],
    out: Annotated[Path, typer.Option(help="The file to write.")],
    dataset: Annotated[
        str | None, typer.Option(help="vrd, procthor+3dssg+vg150, simulator or housekeep, to match.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(help="The data set's folder, or the folder of several; for the oracle, a world file."),
    ] = None,
    views: Annotated[int, typer.Option(min=20, help="Rendered views to fit the oracle on.")] = 500,
    seed: Annotated[int, typer.Option(min=0, help="Seed of those views.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Make a model from data, as the shipped ones were made."""
    from sgg_ros.files import check_output, write_json

    if dataset not in (None, _DATASETS[model]):
        raise InputError(f"--model {model.value} is trained on --dataset {_DATASETS[model]}, not {dataset}")
    check_output(out, [data, *([*data.glob("*"), *data.glob("*/*")] if data else ())])
    fits: dict[str, dict[str, float]] = {}
    if model is Model.oracle:
        _fit_oracle(data, views, seed, out)
    elif data is None:
        raise InputError(f"--model {model.value} needs --data, the folder of {_DATASETS[model]}")
    elif model is Model.freq:
        from sgg_ros.training.relation_counts import count_relations
        from sgg_ros.training.vrd import CREDIT, read_vrd

        write_json(count_relations(read_vrd(data, "train"), CREDIT).model_dump(), out)
    elif model is Model.homes:
        from sgg_ros.training.housekeep import weigh_places

        write_json(weigh_places(data).model_dump(), out)
    else:
        from sgg_ros.training.placements import train_placements

        fits = train_placements(data, out)
    lines = [f"{table}: " + ", ".join(f"{key} {fit[key]}" for key in fit) for table, fit in fits.items()]
    report(as_json, {"model": model.value, "out": str(out), **fits}, [*lines, f"wrote {out}"])


def _fit_oracle(world: Path | None, views: int, seed: int, out: Path) -> None:
    from sgg_ros.perception import Perception
    from sgg_ros.progress import progress
    from sgg_ros.simulation.world import load_world
    from sgg_ros.training.oracle_rates import fit_oracle

    with progress() as bars:
        task = bars.add_task("watching the detector", total=views)
        fit_oracle(load_world(world), Perception().perceive, views, seed, out, lambda: bars.advance(task))

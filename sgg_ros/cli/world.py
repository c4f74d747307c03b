"""`sgg-ros world`."""

from pathlib import Path
from typing import Annotated

import typer

from sgg_ros.cli.terminal import AsJson, report

app = typer.Typer(help="Make world files for the simulator.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def generate(
    out: Annotated[Path, typer.Option(help="The world file to write.")],
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same home.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Make a furnished home of 4 to 10 rooms."""
    from sgg_ros.files import check_output
    from sgg_ros.simulation.homes import generate_home
    from sgg_ros.simulation.homes.writing import save_world

    check_output(out, [])
    home = generate_home(seed)
    save_world(home, out, f"Made by `sgg-ros world generate --seed {seed}`.")
    rooms, area_m2 = [room.name for room in home.rooms], round(home.floor_area_m2, 1)
    labels = sorted({thing.label for thing in home.things if thing.label})
    report(
        as_json,
        {
            "out": str(out),
            "seed": seed,
            "rooms": rooms,
            "floor_area_m2": area_m2,
            "things": len(home.things),
            "labels": labels,
        },
        [
            f"{out}: {len(rooms)} rooms, {area_m2} square metres, {len(home.things)} things",
            f"  rooms: {', '.join(rooms)}",
            f"  labels: {', '.join(labels)}",
        ],
    )

"""`sgg-ros world`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sgg_ros.cli.terminal import AsJson, ConfigFile, report
from sgg_ros.errors import InputError

if TYPE_CHECKING:
    from sgg_ros.simulation.world import World

app = typer.Typer(help="Make world files for the simulator.", no_args_is_help=True, rich_markup_mode=None)


@app.command(context_settings={"allow_extra_args": True})
def generate(
    context: typer.Context,
    out: Annotated[Path, typer.Option(help="The world file to write.")],
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same home.")] = 0,
    like: Annotated[
        list[Path] | None,
        typer.Option(metavar="GRAPH", help="A saved graph of a home to resemble. More may follow it."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a furnished home of 4 to 10 rooms, or one like your own."""
    from sgg_ros.files import check_output
    from sgg_ros.simulation.homes import generate_home
    from sgg_ros.simulation.world import save_world

    # `--like graphs/*.json` leaves all files but the first as arguments.
    if context.args and not like:
        raise InputError(f"{context.args[0]}: unexpected; give graphs after --like")
    graphs = [*(like or ()), *map(Path, context.args)]
    check_output(out, graphs)
    if graphs:
        from sgg_ros.research.similar_homes import generate_home_like

        home, left_out = generate_home_like(graphs, seed)
        save_world(home, out, f"Made by `sgg-ros world generate --seed {seed} --like` from saved graphs.")
        notes = [f"  left out, with no model or no space: {label} ({n})" for label, n in left_out.items()]
        _describe(home, out, as_json, {"seed": seed, "left_out": left_out}, notes)
    else:
        home = generate_home(seed)
        save_world(home, out, f"Made by `sgg-ros world generate --seed {seed}`.")
        _describe(home, out, as_json, {"seed": seed}, [])


@app.command("import")
def import_(
    source: Annotated[Path, typer.Argument(help="A VirtualHome scene graph (.json) or a ROS map (.yaml).")],
    out: Annotated[Path, typer.Option(help="The world file to write.")],
    as_json: AsJson = False,
) -> None:
    """Make a world of boxes from another format."""
    from sgg_ros.files import check_output
    from sgg_ros.simulation.imports import files_of, import_world
    from sgg_ros.simulation.world import save_world

    check_output(out, files_of(source))
    world, left_out = import_world(source)
    save_world(world, out, f"Made by `sgg-ros world import` from {source.name!a}.")
    notes = [f"  left out, {reason}: {count}" for reason, count in left_out.items()]
    _describe(world, out, as_json, {"left_out": left_out}, notes)


@app.command()
def export(
    world: Annotated[Path, typer.Argument(help="A world file.")],
    out: Annotated[Path, typer.Option(help="The folder for world.sdf, its meshes and map.yaml.")],
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Write a Gazebo world and its map."""
    from sgg_ros.config import load_config
    from sgg_ros.files import check_output
    from sgg_ros.simulation.gazebo.export import MAP, WORLD, export_world
    from sgg_ros.simulation.site import Site
    from sgg_ros.simulation.world import load_world

    check_output(out / WORLD, [world, config])
    site = Site(load_world(world), load_config(config).robot)
    sdf, start = export_world(site, out), [*site.world.start.position_m, site.world.start.yaw_deg]
    document = {"out": str(out), "world": str(sdf), "map": str(out / MAP), "start": start}
    report(as_json, document, [f"{sdf}, with the map {out / MAP}"])


def _describe(world: "World", out: Path, as_json: bool, more: dict[str, object], notes: list[str]) -> None:
    rooms, area_m2 = [room.name for room in world.rooms], round(world.floor_area_m2, 1)
    labels = sorted({thing.label for thing in world.things if thing.label})
    sizes = {"rooms": rooms, "floor_area_m2": area_m2, "things": len(world.things)}
    lines = [
        f"{out}: {len(rooms)} rooms, {area_m2} square metres, {len(world.things)} things",
        f"  rooms: {', '.join(rooms)}",
        f"  labels: {', '.join(labels) or 'none'}",
    ]
    report(as_json, {"out": str(out), **more, **sizes, "labels": labels}, lines + notes)

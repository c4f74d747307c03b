"""`sgg-ros things`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sgg_ros.cli.terminal import AsJson, report

if TYPE_CHECKING:
    from sgg_ros.graph.appearance import PhotoSet

app = typer.Typer(
    help="Enrol your own things, to search for them by name.", no_args_is_help=True, rich_markup_mode=None
)
Name = Annotated[str, typer.Argument(help='What you call it, such as "my mug".')]


@app.command()
def add(
    name: Name,
    photos: Annotated[list[Path], typer.Argument(help="Photos with the thing in the middle.")],
    kind: Annotated[str, typer.Option(help="What it is, such as cup or keys: where to look first.")] = "",
    as_json: AsJson = False,
) -> None:
    """Enrol a thing, or give one more photos."""
    from sgg_ros.graph.appearance import PhotoSet
    from sgg_ros.graph.enrolled import enrol
    from sgg_ros.sensing.photos import read_photos

    thing = enrol(PhotoSet(name, read_photos(photos), kind))
    report(as_json, _summary(thing), [f"enrolled {_line(thing)}"])


@app.command("list")
def list_things(as_json: AsJson = False) -> None:
    """List what is enrolled."""
    from sgg_ros.graph.enrolled import enrolled_things

    things = enrolled_things()
    report(as_json, list(map(_summary, things)), list(map(_line, things)) or ["nothing is enrolled"])
    raise typer.Exit(0 if things else 1)


@app.command()
def remove(name: Name, as_json: AsJson = False) -> None:
    """Forget a thing and its photos."""
    from sgg_ros.graph import enrolled

    thing = enrolled.remove(name)
    report(as_json, _summary(thing), [f"removed {_line(thing)}"])


def _summary(thing: "PhotoSet") -> dict[str, object]:
    return {"name": thing.name, "kind": thing.kind, "photos": len(thing.photos)}


def _line(thing: "PhotoSet") -> str:
    kind, count = f" ({thing.kind})" if thing.kind else "", len(thing.photos)
    return f"{thing.name}{kind}: {count} photo{'s' * (count > 1)}"

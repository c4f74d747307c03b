"""What the commands share: common options, progress on standard error, results on standard output."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
ConfigFile = Annotated[Path | None, typer.Option("--config", help="A YAML file of settings.")]


def report(as_json: bool, document: object, lines: Iterable[str]) -> None:
    for line in [json.dumps(document)] if as_json else lines:
        print(line)


def metres(vector: Iterable[float]) -> str:
    return "(" + ", ".join(f"{value:.2f}" for value in vector) + ") m"


@contextmanager
def progress() -> Iterator["Progress"]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True, markup=False, highlight=False)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        yield bars


def tracked(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    with progress() as bars:
        yield from bars.track(items, total, description=description)

"""Progress of long work, on standard error."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

Item = TypeVar("Item")


@cache
def console() -> Console:
    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def progress() -> Iterator[Progress]:
    """Bars, where there is a terminal to draw them on."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    hidden = not console().is_terminal
    with Progress(*columns, console=console(), transient=True, redirect_stdout=False, disable=hidden) as bars:
        yield bars


def tracked(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    with progress() as bars:
        yield from bars.track(items, total, description=description)

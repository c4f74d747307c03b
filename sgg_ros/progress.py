"""Progress of long work, on standard error."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, Task, TimeElapsedColumn
from rich.text import Text

from sgg_ros.text import printable

Item = TypeVar("Item")


class _Console(Console):
    def render_str(self, text: str, **style: Any) -> Text:
        return super().render_str(printable(text), **style)


class _Description(ProgressColumn):
    def render(self, task: Task) -> Text:
        return Text(printable(task.description), no_wrap=True)


@cache
def console() -> Console:
    return _Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def progress() -> Iterator[Progress]:
    """Bars, where there is a terminal to draw them on."""
    columns = _Description(), BarColumn(), TimeElapsedColumn()
    hidden = not console().is_terminal
    with Progress(*columns, console=console(), transient=True, redirect_stdout=False, disable=hidden) as bars:
        yield bars


def tracked(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    with progress() as bars:
        yield from bars.track(items, total, description=description)

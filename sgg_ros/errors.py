"""The two errors that end in one line for the user, and not in a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(Exception):
    """Bad input. The message is one line that names the input and the cause."""


class Fault(Exception):
    """The robot, or a program that serves it, has failed. The message is one line that names the cause."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the input's name before a cause that was found by code which does not know it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


@contextmanager
def as_fault() -> Iterator[None]:
    """Bad input that came from the robot, such as its map, is the robot's fault and not the user's."""
    try:
        yield
    except InputError as error:
        raise Fault(str(error)) from error


def nearest(word: str, known: Iterable[str], count: int = 3) -> list[str]:
    """The known words that `word` may be a slip for, likeliest first."""
    return get_close_matches(word, list(known), n=count, cutoff=0.0)

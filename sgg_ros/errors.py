"""The error that users can mend themselves."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(Exception):
    """Bad input. The message is one line that names the input and the cause."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the input's name before a cause that was found by code which does not know it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


def nearest(word: str, known: Iterable[str], count: int = 3) -> list[str]:
    """The known words that `word` may be a slip for, likeliest first."""
    return get_close_matches(word, list(known), n=count, cutoff=0.0)

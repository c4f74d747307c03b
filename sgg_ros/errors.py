"""The error that users can mend themselves."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Bad input. The message is one line that names the input and the cause."""


def nearest(word: str, known: Iterable[str], count: int = 3) -> list[str]:
    """The known words that `word` may be a slip for, likeliest first."""
    return get_close_matches(word, list(known), n=count, cutoff=0.0)

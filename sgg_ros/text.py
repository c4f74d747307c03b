"""Users' words, where a control character would be obeyed instead of shown."""

import re

# All controls but tab and newline, those that turn the direction of writing, and what Unicode cannot encode.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """For terminals, which act on escape codes, and for XML, which has no way to write them."""
    return _CONTROLS.sub("\ufffd", text)

"""Makes users' words safe to show, where a control character would be obeyed instead."""

import re

# All controls but tab and newline, those that turn the direction of writing, and what Unicode cannot encode.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Replace control characters, which terminals act on, and which XML has no way to write."""
    return _CONTROLS.sub("\ufffd", text)

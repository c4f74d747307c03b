"""Labels as the text formats can hold them."""

import re


def printable(text: str) -> str:
    """XML has no way to write most control characters, and Graphviz passes them on into SVG."""
    return re.sub("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)

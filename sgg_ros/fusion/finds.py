"""How many past finds a graph keeps."""

from collections import Counter
from collections.abc import Sequence

from sgg_ros.graph.scene_graph import PastFind

FINDS_A_LABEL = 50


def newest_finds(finds: Sequence[PastFind]) -> tuple[PastFind, ...]:
    counts, kept = Counter[str](), []
    for find in reversed(finds):
        counts[find.label] += 1
        if counts[find.label] <= FINDS_A_LABEL:
            kept.append(find)
    return tuple(reversed(kept))

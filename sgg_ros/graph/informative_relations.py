"""Which of a graph's relations are worth a sentence or an arrow."""

from collections.abc import Iterable

from sgg_ros.graph.local_graph import Relation

# These hold between most things that are close together.
_VAGUE = {"next to", "near", "above", "under", "behind", "in front of", "left of", "right of", "has", "with"}
_MOST_ARROWS = 8  # in one picture; chosen


def informative(relations: Iterable[Relation]) -> list[Relation]:
    """The relations such as "on" and "hold", best first, and one vague one for each subject without any."""
    kept, placed = [], set()
    for relation in sorted(relations, key=lambda each: (each.predicate in _VAGUE, -each.score)):
        if relation.predicate not in _VAGUE or relation.subject not in placed:
            kept.append(relation)
            placed.add(relation.subject)
    return kept


def worth_an_arrow(relations: Iterable[Relation]) -> list[Relation]:
    """A picture shows by itself what is next to what."""
    return [relation for relation in informative(relations) if relation.predicate not in _VAGUE][
        :_MOST_ARROWS
    ]

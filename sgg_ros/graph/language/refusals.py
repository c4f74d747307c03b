"""Refusals of descriptions that could never match, each of which says what to ask instead."""

import re
from collections.abc import Collection

from sgg_ros.errors import InputError
from sgg_ros.graph.language.grammar import counted
from sgg_ros.graph.language.matching import Description, Noun
from sgg_ros.graph.ontology import load_ontology
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.spatial import ACTIONS, PLACINGS, can_contain, is_photo
from sgg_ros.graph.vocabulary import ROOMS, common_name, kind_of, without_article

_PLACED_WITH = "say 'on', 'in', 'under', 'above', 'next to' or 'near'"
_FROM_ONE_SIDE = "left of", "right of", "in front of", "behind"  # predicates that need a viewpoint
_DEPENDS = "depends on where one stands; say 'next to' or 'near'"
# Patterns of words that place a thing in a way that no graph can check, and the end of each refusal.
_UNANSWERED_PLACINGS = {
    "not|except|outside( of)?|out of|off (of|the)|(far|away) from": (
        "cannot be answered, since a graph holds only what was seen; say where the thing is instead"
    ),
    "(left|right|front|back) of|(on|to) the (left|right)|behind|beyond|past|(left|right)most": _DEPENDS,
    "between|among|amongst|amid|opposite|across( from)?|facing|against|touching|along": (
        "is not measured; say 'next to' or 'near', and name one thing"
    ),
    "nearest|closest|furthest|farthest": "is not measured; say 'near', and name one thing",
}
_UNANSWERED_WORDS = _UNANSWERED_PLACINGS | {
    "without|no": "cannot be answered, since a graph holds only what was seen; leave that part out",
    "with|has|having": f"does not say where a thing is; {_PLACED_WITH}",
    "and|or": "joins only colours here; ask for one thing at a time",
}
# Patterns of whole nouns that stand for no node.
_NO_NODES = {
    "left|right|front|back": _DEPENDS,
    "floor|ground|wall|ceiling|corner|doorway": "is no node of a graph; name a room or furniture",
    "door|window": "has no label without a survey; name a room or furniture",
    "shelf|shelves|counters?|countertop|worktop": "has no label without a survey; say 'a surface'",
}


def refuse_words(noun: str) -> None:
    """Refuse a `plain` noun that is no label, if the reason is a known one."""
    for pattern, refusal in _NO_NODES.items():
        if re.fullmatch(pattern, name := without_article(noun)):
            raise InputError(f"{name!r} {refusal}")
    refuse_connectives(noun)


def refuse_connectives(noun: str) -> None:
    """Refuse words such as "without" and "nearest", which no graph can check."""
    _refuse_first(_UNANSWERED_WORDS, f" {noun} ")


def refuse_as_label(words: str) -> None:
    """Refuse a label such as "cup not on the table", which an open-vocabulary detector takes for any cup."""
    _refuse_first(_UNANSWERED_PLACINGS, f"{words} ")


def _refuse_first(refusals: dict[str, str], text: str) -> None:
    for pattern, refusal in refusals.items():
        if found := re.search(f" ({pattern}) ", re.sub(" (is|are)n ?t ", " not ", text)):
            raise InputError(f"{found[1]!r} {refusal}")


def refusal_of(predicate: str, graph: SceneGraph) -> str:
    """Why this graph can answer no clause with this predicate; empty if it can."""
    if predicate in PLACINGS or is_photo(graph):
        return ""
    if predicate in _FROM_ONE_SIDE:
        return f"{predicate!r} {_DEPENDS}"
    if predicate in ACTIONS or _stored_layers(predicate, graph):
        return ""
    return f"the graph keeps no relation {predicate!r}; {_PLACED_WITH}"


def check_answerable(description: Description, graph: SceneGraph, rooms: Collection[str] = ()) -> None:
    """Refuse what could not match, whatever were seen. `rooms` are names that the graph may yet get."""
    nouns = [description.subject, *(noun for _, noun in description.clauses)]
    layers = {noun: _layers(noun, graph, rooms) for noun in nouns}
    for noun in nouns:
        if noun.adjectives and not any(map(noun.describes, graph.nodes)):
            check_adjectives(noun, layers[noun], is_photo(graph))
    for (predicate, noun), before in zip(description.clauses, nouns, strict=False):
        if refusal := refusal_of(predicate, graph):
            raise InputError(refusal)
        # A clause may describe the first noun or the one before it.
        refusals = [_misfit(one, predicate, noun, layers, graph) for one in (description.subject, before)]
        if all(refusals) and not is_photo(graph):
            raise InputError(refusals[0])


def check_adjectives(noun: Noun, layers: Collection[str] = ("object",), in_photo: bool = False) -> None:
    if noun.adjectives and "object" not in layers:
        raise InputError(f"only objects have a colour or a size; say {noun.label!r} alone")
    if len(noun.sizes) > 1:
        raise InputError(f"a thing has one size; say {' or '.join(map(repr, sorted(noun.sizes)))}")
    if noun.sizes and in_photo:
        raise InputError(f"a photo does not show how large a thing is; say {noun.label!r} without a size")
    if noun.sizes - {"medium"} and noun.label != "object" and kind_of(noun.label).size_m is None:
        raise InputError(f"the usual size of {counted(noun.label, 1)} is not known; leave the size out")


def _misfit(one: Noun, predicate: str, other: Noun, layers: dict[Noun, set[str]], graph: SceneGraph) -> str:
    """Why no such thing can have this relation to such another; empty if it can."""
    if predicate == "contain":
        one, predicate, other = other, "in", one
    is_thing, is_other_a_thing = (bool(layers[noun] - {"room", "building"}) for noun in (one, other))
    if predicate not in PLACINGS:
        is_action = predicate in ACTIONS and one.label in ("person", "object") and "object" in layers[other]
        stored = _stored_layers(predicate, graph)
        if is_action or any(start in layers[one] and end in layers[other] for start, end in stored):
            return ""
        return f"the graph keeps no relation {predicate!r} of {counted(one.label, 1)}; {_PLACED_WITH}"
    if not is_thing:
        is_in_building = predicate == "in" and "building" in layers[other]
        return "" if is_in_building else "a room is placed only by 'door to' a room, or 'containing' a thing"
    if predicate != "in":
        return "" if is_other_a_thing else f"a thing is only ever in a room; say 'in the {other.label}'"
    if layers[other] & {"room", "building"} or ("object" in layers[other] and can_contain(other.label)):
        return ""
    return f"nothing can be in {counted(other.label, 1)}; say 'on', 'under' or 'near'"


def _layers(noun: Noun, graph: SceneGraph, rooms: Collection[str]) -> set[str]:
    """The layers of the nodes that the noun may stand for."""
    layers = {node.layer for node in graph.nodes if common_name(node.label) == noun.label}
    if noun.label in ("surface", "room", "building"):
        return layers | {noun.label}
    if noun.label in (*ROOMS, *map(common_name, rooms)):
        layers.add("room")
    return layers | {"object"} if not layers or kind_of(noun.label).size_m else layers


def _stored_layers(predicate: str, graph: SceneGraph) -> set[tuple[str, str]]:
    """The layers of the subject and the object, for each edge that can be read as this predicate."""
    layer, found = {node.id: node.layer for node in graph.nodes}, set()
    readings = {name: load_ontology().readings(name) for name in {edge.predicate for edge in graph.relations}}
    for edge in graph.relations:
        (names, inverses), ends = readings[edge.predicate], (layer[edge.subject], layer[edge.object])
        if predicate in (edge.predicate, *names):
            found.add(ends)
        if predicate in inverses:
            found.add((ends[1], ends[0]))
    return found

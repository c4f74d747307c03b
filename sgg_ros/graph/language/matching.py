"""A description such as "red cup on a table", and the nodes of a graph that it matches."""

from dataclasses import dataclass, field
from functools import cache

from sgg_ros.graph.language.grammar import counted, verb_phrase
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.spatial import SpatialRelations
from sgg_ros.graph.vocabulary import ROOMS, broader_names, common_name

LOOKS_LIKE = "looks_like"  # the attribute of a node that a query has found by its word vector
SIZES = frozenset({"small", "medium", "large"})  # the other adjectives are colours


@dataclass(frozen=True)
class Noun:
    """A label with its adjectives, such as "large red cup". Any one of several colours is enough to match.

    `label` is the common name of `own_label`, which is the vocabulary's word for what was typed.
    """

    label: str
    adjectives: frozenset[str] = frozenset()
    own_label: str = field(default="", compare=False)

    @property
    def sizes(self) -> frozenset[str]:
        return self.adjectives & SIZES

    @property
    def colors(self) -> frozenset[str]:
        return self.adjectives - SIZES

    @property
    def text(self) -> str:
        """Such as "large orange and white bowl"."""
        return " ".join(filter(None, [*self.sizes, " and ".join(sorted(self.colors)), self.label]))

    def describes(self, node: Node) -> bool:
        return self.label in nouns_of(node) and not (self.adjectives and self.mismatch(node))

    def mismatch(self, node: Node) -> str:
        """Which adjective does not fit the node, as in "it is blue"; empty if all do."""
        for asked, attribute, name in (self.colors, "color", "colour"), (self.sizes, "size", "size"):
            if asked and asked.isdisjoint(node.attributes.values()):
                value = node.attributes.get(attribute)
                return f"it is {value}" if value else f"its {name} is not known"
        return ""


@dataclass(frozen=True)
class Description:
    """A subject, and clauses of a predicate and a noun.

    In "cup on table next to chair", the last clause may describe either the cup or the table.
    """

    subject: Noun
    clauses: tuple[tuple[str, Noun], ...] = ()

    def nodes(self, graph: SceneGraph) -> list[Node]:
        """The nodes that match, most confident first."""
        matcher = Matcher(self, graph)
        return [node for node in matcher.candidates() if matcher.fits(node)]


class Matcher:
    """Matches the nodes of one graph against one description, and says why a node does not fit."""

    def __init__(self, description: Description, graph: SceneGraph) -> None:
        self._subject, self._clauses, self._graph = description.subject, description.clauses, graph
        self._relations = SpatialRelations(graph)
        self._landmarks = {
            noun: frozenset(node.id for node in graph.nodes if noun.describes(node))
            for _, noun in self._clauses
        }
        self._reached = cache(self._reached_from)  # things on one table share the clauses after it

    def candidates(self) -> list[Node]:
        """The nodes with the first noun's label, most confident first."""
        nodes = filter(Noun(self._subject.label).describes, self._graph.nodes)
        return sorted(nodes, key=lambda node: -node.confidence)

    def fits(self, node: Node) -> bool:
        return self._subject.describes(node) and self._failed_clause(node) is None

    def mismatch(self, node: Node) -> str:
        """A phrase on what does not fit one of the `candidates`; empty if it fits."""
        if (phrase := self._subject.mismatch(node)) or not (clause := self._failed_clause(node)):
            return phrase
        predicate, noun = clause
        rooms = {"room", *ROOMS, *(common_name(room.label) for room in self._graph.layer("room"))}
        if predicate == "in" and noun.label in rooms:
            names = [room.label for room in self._relations.rooms_of(node)]
            if not names or names[0] == "room":
                return "its room has no name yet" if names else "it is in no known room"
            return f"it is in {'' if names[0][:1].isupper() else 'the '}{names[0]}"
        if not self._landmarks[noun] - {node.id}:
            return f"no {'other ' * bool(self._landmarks[noun])}{noun.text} was seen"
        verb, _, rest = verb_phrase(predicate, is_plural=False).partition(" ")
        return f"it {f'is not {rest}' if verb == 'is' else 'does not have'} {counted(noun.text, 1)}"

    def unseen_landmarks(self) -> list[Noun]:
        return [noun for noun, ids in self._landmarks.items() if not ids]

    def _failed_clause(self, node: Node) -> tuple[str, Noun] | None:
        own, groups = frozenset([node.id]), set[frozenset[int]]()
        for clause in self._clauses:
            if not (groups := {found for ids in (own, *groups) if (found := self._reached(ids, clause))}):
                return clause
        return None

    def _reached_from(self, ids: frozenset[int], clause: tuple[str, Noun]) -> frozenset[int]:
        predicate, landmarks = clause[0], self._landmarks[clause[1]]
        return frozenset(other for one in ids for other in self._relations.among(one, predicate, landmarks))


def nouns_of(node: Node) -> tuple[str, ...]:
    looks_like = node.attributes.get(LOOKS_LIKE)
    names = common_name(node.label), *broader_names(node.label)
    return *names, node.layer, *([looks_like] if looks_like else ())

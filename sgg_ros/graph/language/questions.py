"""Questions about a graph: where, how many, and what is on, in or next to something."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from sgg_ros.graph.language.grammar import counted, metres, sentence
from sgg_ros.graph.language.matching import Matcher
from sgg_ros.graph.language.parser import parse, without_copulas, words_of
from sgg_ros.graph.language.sentences import Narrator, inventory
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.vocabulary import plain

_OPENING = re.compile(
    r"(where|how many|what)(?: (?:is|are|s|can i find))?(?: there)?(?: |(?<=there)$)(?:things\b)?(.*)"
)
_MOST_PLACES = 10  # that an answer lists; chosen
_MOST_NEAR_MISSES = 3  # that an answer lists; chosen so that it stays a few lines long


@dataclass(frozen=True)
class Question:
    """A question of some `kind`, such as "where", `about` a query. `kind` is None for a plain query."""

    kind: str | None
    about: str

    @classmethod
    def of(cls, text: str, graph: SceneGraph) -> "Question":
        if not (asked := _OPENING.fullmatch(plain(text))):
            return cls(None, text)
        vocabulary, wordings = words_of(graph)
        if vocabulary.find(text):
            return cls(None, text)
        kind, about = asked.groups()
        # "What is on the table" and "how many things" name no kind of object.
        is_open = not about or about.startswith((" ", *(f"{wording} " for wording in wordings)))
        return cls(kind, without_copulas(f"object {about}" if is_open else about, wordings))

    def answer(self, nodes: Sequence[Node], graph: SceneGraph) -> str:
        """The answer in sentences. For a plain query, it is empty unless there are near misses."""
        if not nodes:
            misses = self.near_misses(graph)
            return " ".join([self.none(), *misses]) if self.kind or misses else ""
        if self.kind is None:
            return ""
        if self.kind == "how many":
            return "There is 1." if len(nodes) == 1 else f"There are {len(nodes)}."
        if self.kind == "what":
            return sentence(inventory(nodes))
        return " ".join(_told(nodes, Narrator(graph).whereabouts, _MOST_PLACES))

    def none(self) -> str:
        return "There are none in the graph." if self.kind == "how many" else "Nothing in the graph matches."

    def near_misses(self, graph: SceneGraph) -> list[str]:
        """Sentences on the things that have the right label, and on why they do not fit."""
        description = parse(self.about, graph)
        matcher = Matcher(description, graph)
        if description.subject.label == "object":  # every object would be a near miss
            return [sentence(f"no {noun.text} was seen") for noun in matcher.unseen_landmarks()]

        def tell(node: Node) -> str:
            thing = f"{counted(node.label, 1)} at {metres(node.position)}"
            return sentence(f"there is {thing}, but {matcher.mismatch(node)}")

        return _told(list(filterfalse(matcher.fits, matcher.candidates())), tell, _MOST_NEAR_MISSES)


def _told(nodes: Sequence[Node], tell: Callable[[Node], str], most: int) -> list[str]:
    return [*map(tell, nodes[:most]), *([f"And {len(nodes) - most} more."] if nodes[most:] else [])]

"""Questions about a graph: where, how many, and what is on, in or next to something."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sgg_ros.graph.language.grammar import counted, metres, sentence
from sgg_ros.graph.language.sentences import Narrator, inventory
from sgg_ros.graph.query import Matcher, parse, without_copulas, words_of
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.vocabulary import plain

_OPENING = re.compile(
    r"(where|how many|what)(?: (?:is|are|s|can i find))?(?: there)?(?: |(?<=there)$)(?:things\b)?(.*)"
)
_MOST_PLACES = 10
_MOST_NEAR_MISSES = 3  # so that the answer stays a few lines long


@dataclass(frozen=True)
class Question:
    """`about` is the query that finds its nodes. `kind` is None if the text was that query already."""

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
        """Empty if it was no question, unless there are near misses to tell of."""
        if not nodes:
            none = (
                "There are none in the graph." if self.kind == "how many" else "Nothing in the graph matches."
            )
            misses = self.near_misses(graph)
            return " ".join([none, *misses]) if self.kind or misses else ""
        if self.kind is None:
            return ""
        if self.kind == "how many":
            return "There is 1." if len(nodes) == 1 else f"There are {len(nodes)}."
        if self.kind == "what":
            return sentence(inventory(nodes))
        rest = [f"And {len(nodes) - _MOST_PLACES} more."] if nodes[_MOST_PLACES:] else []
        return " ".join([*map(Narrator(graph).whereabouts, nodes[:_MOST_PLACES]), *rest])

    def near_misses(self, graph: SceneGraph) -> list[str]:
        """Sentences on the things that have the right label, and on why they do not fit."""
        description = parse(self.about, graph)
        matcher = Matcher(description, graph)
        if description.subject.label == "object":  # every object would be a near miss
            return [sentence(f"no {noun.text} was seen") for noun in matcher.unseen_landmarks()]
        misses = [node for node in matcher.candidates() if not matcher.fits(node)]
        rest = [f"And {len(misses) - _MOST_NEAR_MISSES} more."] if misses[_MOST_NEAR_MISSES:] else []
        return [
            sentence(
                f"there is {counted(node.label, 1)} at {metres(node.position)}, but {matcher.mismatch(node)}"
            )
            for node in misses[:_MOST_NEAR_MISSES]
        ] + rest

"""The English grammar that sentences about labels, predicates and positions need."""

import re
from collections.abc import Iterable, Sequence

_PLURALS = {"person": "people", "knife": "knives", "mouse": "mice", "shelf": "shelves", "sheep": "sheep"}
_PAIRS = {"skis", "scissors", "glasses", "sunglasses", "pants", "jeans", "shorts"}  # counted in pairs
# Data sets give verbs bare, and nothing in a predicate's spelling tells them from prepositions.
_VERB = re.compile(
    "(carry|contain|cover|drive|eat|face|feed|fly|follow|hit|hold|kick|lean|look|play|pull|rest|ride|sit"
    r"|skate|sleep|stand|talk|touch|use|walk|watch|wear)\b"
)
# Predicates whose participle the rule would get wrong.
_IRREGULAR = {
    "attach to": "attached to",
    "look": "looking at",
    "talk": "talking to",
    "park on": "parked on",
    "park next": "parked next to",
    "park behind": "parked behind",
}


def counted(noun: str, count: int) -> str:
    """The noun with its article or number, such as "an orange" or "2 knives"."""
    start, space, last = noun.rpartition(" ")
    if last in _PAIRS:
        return f"{counted('pair', count)} of {noun}"
    if count == 1:
        return f"{'an' if re.match('[aeiou]', noun, re.IGNORECASE) else 'a'} {noun}"
    return f"{count} {start}{space}{_PLURALS.get(last) or _with_s(last)}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def metres(vector: Iterable[float]) -> str:
    return "(" + ", ".join(f"{value:.2f}" for value in vector) + ") m"


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."


def verb_phrase(predicate: str, is_plural: bool) -> str:
    """The predicate as a verb, such as "is on" or "are riding"."""
    if predicate == "has":
        return "have" if is_plural else "has"
    return f"{'are' if is_plural else 'is'} {_participle(predicate)}"


def forms_of(predicate: str) -> set[str]:
    """The forms that a user may type, such as "sit on", "sits on" and "sitting on"."""
    verb = _VERB.match(predicate)
    return {
        predicate,
        _participle(predicate),
        _with_s(verb[0]) + predicate[verb.end() :] if verb else predicate,
    }


def _participle(predicate: str) -> str:
    if not (verb := _VERB.match(predicate)) or predicate in _IRREGULAR:
        return _IRREGULAR.get(predicate, predicate)
    return re.sub("it$", "itt", verb[0].removesuffix("e")) + "ing" + predicate[verb.end() :]


def _with_s(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")

"""Things that the user has enrolled under a name, and the file that keeps them (docs/formats.md).

It holds photos, not embeddings, so that it outlives any change of model.
"""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path
from pydantic import BaseModel, Field

from sgg_ros.errors import InputError, nearest
from sgg_ros.files import read_json, reading, refuse_newer, write_json
from sgg_ros.graph.appearance import PhotoSet
from sgg_ros.graph.language.parser import phrases, words_of
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.vocabulary import Term, Vocabulary, plain
from sgg_ros.sensing.photos import MAX_PHOTOS, check_count
from sgg_ros.settings import validate

FORMAT_VERSION = 1
MAX_ENROLLED = 200  # a limit on input


class _Entry(BaseModel):
    name: Term
    kind: str = ""
    photos: list[str] = Field(min_length=1, max_length=MAX_PHOTOS)


class _File(BaseModel):
    format_version: int
    things: list[_Entry]


def things_file() -> Path:
    return user_data_path("sgg_ros") / "things.json"


def enrolled_things(text: str | None = None) -> list[PhotoSet]:
    """All enrolled things. A damaged file is ignored if `text` can name none of them."""
    try:
        return _stored()
    except InputError as error:
        if text is None:
            raise
        if _is_generic(text):
            return []
        # To go on would turn "my mug" into any cup.
        raise InputError(f"{error} ({text!r} may be enrolled there: mend the file, or move it)") from error


def enrolled_as(text: str) -> PhotoSet | None:
    things = {thing.name: thing for thing in enrolled_things(text)}
    return things.get(Vocabulary([*things, *Vocabulary().labels]).find(text) or "")


def mentioned(things: Iterable[PhotoSet], text: str) -> list[PhotoSet]:
    """The things whose names occur in the text, so that only their photos need to be sent."""
    words = f" {plain(text)} "
    return [each for each in things if any(f" {name} " in words for name in Vocabulary([each.name]).names)]


def enrol(thing: PhotoSet) -> PhotoSet:
    """Store the thing, or add its photos to one of the same name. Returns the thing as it is now stored."""
    name, kind = (" ".join(text.split()) for text in (thing.name, thing.kind))
    if not (plain(name) and (name + kind).encode(errors="ignore").decode() == name + kind):
        raise InputError(f"{thing.name!r} will not do as a name: it needs a letter or digit, in valid text")
    with _editing() as things:
        if plain(name) not in things and _is_generic(name):
            raise InputError(f"{name!r} already means any such thing; try a name such as 'my {name}'")
        before = things.get(plain(name), PhotoSet(name, ()))
        photos = tuple(dict.fromkeys(before.photos + thing.photos))
        check_count(len(photos))
        things[plain(name)] = stored = PhotoSet(name, photos, kind if plain(kind) else before.kind)
        if len(things) > MAX_ENROLLED:
            raise InputError(f"at most {MAX_ENROLLED} things can be enrolled; remove one first")
    return stored


def remove(name: str) -> PhotoSet:
    with _editing() as things:
        if plain(name) not in things:
            hint = "".join(f"; did you mean {things[key].name!r}?" for key in nearest(plain(name), things, 1))
            raise InputError(f"nothing is enrolled as {name!r}{hint}")
        return things.pop(plain(name))


def _stored() -> list[PhotoSet]:
    with reading(path := things_file()):
        if not path.exists():
            return []
        entries = validate(_File, refuse_newer(read_json(path), FORMAT_VERSION), path).things
        return [
            PhotoSet(each.name, tuple(b64decode(photo, validate=True) for photo in each.photos), each.kind)
            for each in entries
        ]


def _is_generic(text: str) -> bool:
    """Whether it has only plain labels, as "a cup on the table, and books" has. No new name may."""
    vocabulary, wordings = words_of(SceneGraph())
    parts = filter(None, map(plain, re.split(r"(?i)[,;&]|\band\b", text)))
    nouns = (noun for part in parts for noun in phrases(part, wordings)[::2])
    return all(re.sub("^(a|an|the) ", "", noun) in vocabulary.names for noun in nouns)


@contextmanager
def _editing() -> Iterator[dict[str, PhotoSet]]:
    """The stored things by plain name, saved afterwards. A lock keeps two commands from losing changes."""
    path = things_file()
    with reading(path), FileLock(path.with_suffix(".lock")):
        stored = _stored()
        things = {plain(thing.name): thing for thing in stored}
        if len(things) < len(stored):  # a save would drop one
            raise ValueError("two things have the same name")
        yield things
        entries = [
            {"name": each.name, "kind": each.kind, "photos": [b64encode(p).decode() for p in each.photos]}
            for each in things.values()
        ]
        write_json({"format_version": FORMAT_VERSION, "things": entries}, path)

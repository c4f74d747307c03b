"""The graphs of photos, each worked out once."""

import hashlib
import time
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter

from sgg_ros.cache import read_cached, write_cached
from sgg_ros.errors import InputError
from sgg_ros.files import DATA, cache_folder, reading
from sgg_ros.graph.local_graph import LocalObject, Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.perception import Perception
from sgg_ros.perception.detector_choice import Detectors
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.images import read_photo

_ENTRY_FORMAT = TypeAdapter(tuple[tuple[Node, ...], tuple[Relation, ...]])
_NOWHERE = 0.0, 0.0, 0.0  # a photo's objects have no position or size
_KEPT_S = 30 * 86_400  # an entry that is unused for 30 days is deleted, since its photo may be gone


class UnreadablePhotoError(InputError):
    """One photo cannot be read. Other photos may still be."""


class PhotoCache:
    """Keeps each photo's graph on disk, until the photo, a setting or a model's file changes."""

    def __init__(self, settings: PerceptionSettings) -> None:
        self._settings = settings.model_copy(update={"embed": False})
        detectors = Detectors(settings)
        self.labels, card = detectors.labels, detectors.card
        own = (
            Path(name).expanduser()
            for name in (
                settings.relation_model,
                settings.ontology,
                settings.word_evidence,
                settings.word_list,
            )
        )
        files = [*own, *sorted(DATA.iterdir()), *card.files()]
        stamps = [_stamp(file) for file in files if file.is_file()]
        self._made_by = [self._settings.model_dump_json(), *stamps]
        self._folder = cache_folder("photos")
        for file in self._folder.iterdir():
            with suppress(OSError):
                if file.stat().st_mtime < time.time() - _KEPT_S:
                    file.unlink()

    def graph_of(self, photo: Path) -> SceneGraph:
        """Return the photo's graph. A node's outline is two corners of its box, in pixels."""
        try:
            key = hashlib.sha256(repr([_stamp(photo), self._made_by]).encode()).hexdigest()
            kept = self._folder / key
            if contents := read_cached(kept):
                kept.touch()
                return SceneGraph("photo", *_ENTRY_FORMAT.validate_json(contents))
            frame = read_photo(photo)
        except InputError as error:
            raise UnreadablePhotoError(str(error)) from error
        seen = self._perception.perceive(frame)
        nodes = tuple(map(_node, seen.objects))
        write_cached(_ENTRY_FORMAT.dump_json((nodes, seen.relations)), kept)
        return SceneGraph("photo", nodes, seen.relations)

    @cached_property
    def _perception(self) -> Perception:
        return Perception(self._settings, is_stream=False)


def _node(thing: LocalObject) -> Node:
    node = Node(thing.id, "object", thing.label, _NOWHERE, _NOWHERE, thing.score)
    return replace(node, attributes=thing.attributes, outline=(thing.box[:2], thing.box[2:]))


def _stamp(path: Path) -> str:
    with reading(path):
        status = path.stat()
        if not path.is_file():
            raise ValueError("not a plain file")
    return repr((path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns))

"""Photos of particular things, and perception's answer, to and from messages."""

from array import array
from collections.abc import Iterable

from sensor_msgs.msg import CompressedImage

import sgg_ros.msg as msg
from sgg_ros.errors import InputError
from sgg_ros.graph.appearance import Example, PhotoSet, embeddings_from
from sgg_ros.graph.vocabulary import plain
from sgg_ros.sensing.photos import received_photos

_MOST_EMBEDDINGS = 100  # a limit on what one example from the network may hold


def photos_to_msg(photos: Iterable[bytes]) -> list[CompressedImage]:
    return [
        CompressedImage(format="png" if photo.startswith(b"\x89PNG") else "jpeg", data=array("B", photo))
        for photo in photos
    ]


def photos_from_msg(photos: Iterable[CompressedImage]) -> tuple[bytes, ...]:
    return received_photos([bytes(photo.data) for photo in photos])


def shown_to_msg(thing: PhotoSet) -> msg.Shown:
    return msg.Shown(name=thing.name, kind=thing.kind, photos=photos_to_msg(thing.photos))


def shown_from_msg(thing: msg.Shown) -> PhotoSet:
    if not (plain(thing.name) and thing.photos):
        raise InputError("a thing that is shown needs a name and a photo")
    return PhotoSet(thing.name, photos_from_msg(thing.photos), thing.kind if plain(thing.kind) else "")


def example_to_msg(example: Example) -> msg.Example:
    return msg.Example(label=example.label, embeddings=example.embeddings.ravel().tolist())


def example_from_msg(example: msg.Example) -> Example:
    return Example(example.label, embeddings_from(example.embeddings, example.label, _MOST_EMBEDDINGS))

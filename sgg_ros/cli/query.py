"""`sgg-ros query`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sgg_ros.cli.terminal import AsJson, ConfigFile, Like, perception_settings, report, words_and_photos
from sgg_ros.errors import InputError
from sgg_ros.graph.language.grammar import metres
from sgg_ros.text import printable

if TYPE_CHECKING:
    from sgg_ros.arrays import Floats
    from sgg_ros.graph.appearance import Example


def query(
    graph: Annotated[Path, typer.Argument(help="A saved graph.")],
    text: Annotated[
        list[str] | None,
        typer.Argument(help='For example "cup on table", "where is the cup?" or an enrolled name.'),
    ] = None,
    like: Like = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """List the objects of a saved graph that match a description or a photo, or answer a question."""
    from sgg_ros.graph.enrolled import enrolled_as
    from sgg_ros.graph.graph_file import load_graph
    from sgg_ros.graph.language.lookalikes import with_lookalikes
    from sgg_ros.graph.language.questions import Question
    from sgg_ros.graph.query import query as matching
    from sgg_ros.graph.query import with_places
    from sgg_ros.sensing.photos import read_photos

    if not (text or like):
        raise InputError("say what to look for, or show it with --like PHOTO")
    (words, paths), scene = words_and_photos(text, like), load_graph(graph)
    photos, question = read_photos(paths), Question.of(words, scene)
    words = question.about
    if thing := enrolled_as(words):
        words, photos = "", (*thing.photos, *photos)
    if words and not photos:
        if not (marked := with_lookalikes(scene, words, partial(_compare, config))):
            report(as_json, [], [question.none() if question.kind else "nothing matches"])
            raise typer.Exit(1)
        scene = marked
    nodes = matching(scene, words) if words or not photos else list(scene.objects)
    likeness: dict[int, float] = {}
    if photos:
        if not scene.embeddings:
            raise InputError(f"{graph}: it does not say what things look like; map again with --embed")
        alike = _example(photos, config).among(nodes, scene)
        nodes, likeness = [node for node, _ in alike], {node.id: value for node, value in alike}
    entries = [
        each | ({"likeness": likeness[each["id"]]} if photos else {}) for each in with_places(nodes, scene)
    ]
    lines = list(map(_line, entries))
    # With photos, the words may be a name, and it is the likeness that rules a thing out.
    misses = [] if nodes or photos else question.near_misses(scene)
    if question.kind and (nodes or not photos):
        lines.insert(0, question.answer(nodes, scene))
    report(as_json, entries, lines or ["nothing matches", *misses])
    if as_json and misses:
        print(printable(" ".join(misses)), file=sys.stderr)
    raise typer.Exit(0 if nodes else 1)


def _line(entry: dict[str, Any]) -> str:
    return (
        f"{entry['label']} {entry['id']} at {metres(entry['position'])}, confidence {entry['confidence']:.2f}"
        + (f", likeness {entry['likeness']:.2f}" if "likeness" in entry else "")
        + "".join(f", {word}: {entry[word]}" for word in ("on", "room") if entry[word])
    )


def _compare(config: Path | None, word: str, vectors: "Floats") -> "Floats":
    from sgg_ros.perception.open_vocabulary.verifier import Verifier

    return Verifier(perception_settings(config)).compare(word, vectors)


def _example(photos: tuple[bytes, ...], config: Path | None) -> "Example":
    import numpy as np

    from sgg_ros.graph.appearance import Example
    from sgg_ros.perception.appearance import Embedder

    embedder = Embedder(perception_settings(config))
    return Example("", np.vstack([embedder.of_photo(photo)[0] for photo in photos]))

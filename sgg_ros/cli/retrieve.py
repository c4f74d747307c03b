"""`sgg-ros retrieve`."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from sgg_ros.cli.terminal import AsJson, ConfigFile, is_photo, perception_settings, report
from sgg_ros.errors import InputError

_log = logging.getLogger(__name__)


def retrieve(
    text: Annotated[str, typer.Argument(help='For example "person on bike".')],
    folder: Annotated[Path, typer.Argument(help="Photos, in folders to any depth.")],
    top: Annotated[int | None, typer.Option(min=1, help="The most to list. [default: all]")] = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Rank the photos in a folder by how well their graphs fit a description."""
    from sgg_ros.files import reading
    from sgg_ros.graph.language.retrieval import Retrieval
    from sgg_ros.graph.ontology import load_ontology
    from sgg_ros.perception.photo_cache import PhotoCache, UnreadablePhotoError
    from sgg_ros.perception.relations.loading import load_model
    from sgg_ros.progress import tracked

    with reading(folder):
        os.scandir(folder).close()
    if not (photos := sorted(_photos_in(folder))):
        raise InputError(f"{folder}: it holds no photos")
    settings = perception_settings(config)
    photo_cache, fits, unreadable = PhotoCache(settings), [], 0
    wanted = Retrieval(
        text, photo_cache.labels, load_model(settings).predicates, load_ontology(settings.ontology)
    )
    for photo in tracked(photos, "reading photos", len(photos)):
        try:
            if fit := wanted.fit(photo_cache.graph_of(photo)):
                fits.append((fit, photo))
        except UnreadablePhotoError as error:
            _log.warning("skipped %s", error)
            unreadable += 1
    if unreadable == len(photos):
        raise InputError(f"{folder}: none of its photos can be read")
    clauses = len(wanted.description.clauses)
    entries = [
        {
            "image": str(photo),
            "score": (fit.held + fit.strength) / (clauses + 1),
            "holds": fit.held == clauses,
        }
        for fit, photo in sorted(fits, key=lambda each: each[0], reverse=True)[:top]
    ]
    lines = [
        f"{entry['score']:.2f}  {entry['image']}"
        + ("" if entry["holds"] else "  (the objects, but not so related)")
        for entry in entries
    ]
    report(as_json, entries, lines or ["nothing matches"])
    raise typer.Exit(0 if entries else 1)


def _photos_in(folder: Path) -> Iterator[Path]:
    """Find the photos, but no hidden files or folders, which hold thumbnails and deleted photos."""

    def skip(error: OSError) -> None:
        _log.warning("skipped %s: %s", error.filename, error.strerror)

    for parent, folders, files in os.walk(folder, onerror=skip):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in files if is_photo(name) and not name.startswith("."))

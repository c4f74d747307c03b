"""`sgg-ros describe`."""

from pathlib import Path
from typing import Annotated

import typer

from sgg_ros.cli.terminal import AsJson, ConfigFile, is_photo, perception_settings, report
from sgg_ros.errors import InputError


def describe(
    source: Annotated[Path, typer.Argument(help="A photo, or a saved graph.")],
    room: Annotated[
        str | None, typer.Option(help="Only the rooms of this name, or the one of this id.")
    ] = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Put the graph of a photo, or of each room of a map, into sentences."""
    from sgg_ros.graph.graph_file import load_graph
    from sgg_ros.graph.language.sentences import Narrator
    from sgg_ros.graph.vocabulary import Vocabulary

    if not is_photo(source.name):
        graph = load_graph(source)
    elif room is not None:
        raise InputError(f"--room: {source} is a photo, which has no rooms")
    else:
        from sgg_ros.perception.photo_cache import PhotoCache
        from sgg_ros.sensing.images import check_image

        check_image(source)
        graph = PhotoCache(perception_settings(config)).graph_of(source)
    narrator, rooms = Narrator(graph), graph.layer("room")
    if room is None:
        places = narrator.everything()
    else:
        label = Vocabulary(each.label for each in rooms).find(room)
        places = [narrator.room(each) for each in rooms if each.label == label or room == str(each.id)]
        if not places:
            known = ", ".join(f"{each.label} ({each.id})" for each in rooms) or "no rooms"
            raise InputError(f"--room {room}: {source} has {known}")
    document = [{"place": place, "sentences": sentences} for place, sentences in places]
    report(as_json, document, ["\n\n".join(" ".join(sentences) for _, sentences in places)])
    raise typer.Exit(0 if graph.nodes else 1)

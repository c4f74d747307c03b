"""Searches for one particular thing, with made-up embeddings."""

from dataclasses import replace

import numpy as np
import pytest
from box_worlds import cup, perfect_look, simulator, table

from sgg_ros.config import Config
from sgg_ros.errors import InputError
from sgg_ros.evaluation.search.limits import scored_episode
from sgg_ros.graph.appearance import LENGTH, Example, PhotoSet
from sgg_ros.search import Target
from sgg_ros.sensing.poses import transform

MINE, OTHER = np.eye(LENGTH)[:2]
ENROLLED = [
    PhotoSet("my mug", (b"1",), "mug"),
    PhotoSet("Salt and Pepper", (b"2",)),
    PhotoSet("keys", (b"3",)),
]


def shown(text, **options):
    return [(t.label, t.shown and t.shown.kind) for t in Target.parse(text, **options).things]


def test_names_are_understood_among_labels_and_clauses():
    assert shown("my mug on a table, mug", enrolled=ENROLLED) == [("my mug", "cup"), ("cup", None)]
    assert shown("salt and pepper, my keys", enrolled=ENROLLED) == [("Salt and Pepper", ""), ("keys", "")]
    assert shown("my mug") == [("cup", None)]
    with pytest.raises(InputError, match="nearest known labels are keys"):
        shown("kyes", enrolled=ENROLLED)


def test_a_photo_needs_no_word_and_takes_any():
    assert shown("", photos=[b"1"]) == [("thing", "")]
    assert shown("mugs", photos=[b"1"]) == [("cup", "cup")]
    assert shown("my wallet in the kitchen", photos=[b"1"]) == [("wallet", "wallet")]
    assert Target.parse("keys", photos=[b"4"], enrolled=ENROLLED).shown[0].photos == (b"3", b"4")
    with pytest.raises(InputError, match="photos show one thing"):
        shown("cup and book", photos=[b"1"])


def test_free_words_become_prompts_and_known_clauses_stay():
    target = Target.parse("a red sharpener on a table, red mug and jar of honey", any_words=True)
    assert target.prompts == ["red sharpener", "cup", "jar of honey"]
    assert [len(thing.description.clauses) for thing in target.things] == [1, 0, 0]
    labels = ["black and white sharpener", "green t shirt", "red left shoe"]
    assert Target.parse(", ".join(labels), any_words=True).prompts == labels
    with pytest.raises(InputError, match="names nothing"):
        Target.parse("?", any_words=True)


def search(likeness_at, label="cup", also=()):
    """Among cups, each with its likeness to the photo. The last is the one meant."""
    sim = simulator(
        table(2, 4), table(6, 4, name="far"), *(cup(x, on="far" if x > 4 else "table") for x in likeness_at)
    )

    def embedded(thing):
        x_m = transform(sim.map_from_camera, thing.points_m)[:, 0].mean()
        likeness = likeness_at[min(likeness_at, key=lambda at_m: abs(at_m - x_m))]
        embedding = likeness * MINE + np.sqrt(1 - likeness**2) * OTHER
        return (
            replace(thing, embedding=embedding, scores={label: 0.9, **dict(also)})
            if thing.label == "cup"
            else thing
        )

    def look():
        graph = perfect_look(sim)
        return replace(graph, objects=tuple(map(embedded, graph.objects)))

    target = Target.parse("", photos=[b"1"]).with_examples([Example(label, MINE[None])])
    return scored_episode(target, sim, look, Config(), the_one=sim.truth[-1])


def test_a_thing_with_no_name_teaches_no_other_search():
    assert [len(search({6: 0.85}, label).graph.finds) for label in ("cup", "thing")] == [1, 0]


def test_a_find_under_a_name_carries_the_detectors_label():
    [find] = search({6: 0.85}, "dad's pride", {"cup": 0.8, "vase": 0.4}).graph.finds
    assert (find.label, find.seen_as) == ("dad's pride", "cup")


def test_two_named_things_of_one_class_are_told_apart_in_a_rejection():
    target = Target.parse("my mug and her mug", enrolled=[*ENROLLED, PhotoSet("her mug", (b"4",), "mug")])
    things = target.with_examples([Example("cup", MINE[None]), Example("cup", OTHER[None])]).things
    assert [thing.is_called(["my mug"]) for thing in things] == [True, False]


def test_it_passes_a_nearer_look_alike():
    episode = search({2: 0.72, 6: 0.85})
    assert episode.correct
    assert episode.result.position[0] == pytest.approx(6, abs=0.1)


def test_look_alikes_alone_are_not_found():
    assert search({2: 0.72, 6: 0.6}).result.position is None


def test_weak_sightings_of_a_thing_with_no_class_do_not_add_up_to_a_find():
    assert search({2: 0.79, 6: 0.82}, "thing").correct


def test_the_wrong_one_is_scored_wrong_however_near_it_stands():
    episode = search({2: 0.9, 2.3: 0.5})
    assert (episode.result.outcome, episode.correct) == ("found", False)

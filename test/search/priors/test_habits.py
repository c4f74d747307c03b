import numpy as np
import pytest

from sgg_ros.graph.vocabulary import Vocabulary
from sgg_ros.graph.word_vectors import Smoothing
from sgg_ros.search.priors.habits import (
    ROOMS,
    SHIPPED,
    SUPPORTS,
    nearness,
    rooms_of,
    supports_of,
    together,
    usual_rooms,
    usual_supports,
)


@pytest.mark.parametrize(
    ("room", "labels"),
    [
        ("kitchen", ["banana", "cup", "oven", "refrigerator", "mango", "ripe peaches"]),
        ("living room", ["remote", "couch", "tv"]),
        ("bedroom", ["bed", "teddy bear"]),
        ("bathroom", ["toothbrush", "toilet", "hair drier", "shampoo"]),
        ("dining room", ["dining table"]),
        ("office", ["desk", "printer"]),
    ],
)
def test_things_are_likeliest_in_their_own_room(room, labels):
    assert {label: ROOMS[rooms_of(label).argmax()] for label in labels} == dict.fromkeys(labels, room)


@pytest.mark.parametrize(
    ("label", "likely"),
    [
        ("banana", {"counter", "table"}),
        ("mango", {"counter", "table"}),
        ("toothbrush", {"counter", "sink"}),
        ("shampoo", {"counter", "sink"}),
        ("laptop", {"desk"}),
        ("keyboard", {"desk"}),
        ("remote", {"coffee table", "couch"}),
        ("pillow", {"bed", "couch"}),
        ("backpack", {"floor"}),
        ("chair", {"floor"}),
    ],
)
def test_things_are_likeliest_on_their_own_furniture(label, likely):
    assert SUPPORTS[supports_of(label).argmax()] in likely


def test_every_label_has_distributions_that_rule_nothing_out():
    for label in Vocabulary().labels:
        for chances in (rooms_of(label), supports_of(label)):
            assert chances.sum() == pytest.approx(1.0)
            assert chances.min() > 0


@pytest.mark.parametrize("word", ["xqzt", "xqzt vvk", "", "桌子"])
def test_an_unknown_word_is_kept_where_small_things_usually_are(word):
    assert rooms_of(word) == pytest.approx(usual_rooms())
    assert supports_of(word) == pytest.approx(usual_supports())
    assert nearness(word, "cup") == 1.0


def test_other_detectors_spellings_mean_the_same():
    assert supports_of("Coffee_Mugs") == pytest.approx(supports_of("cup"))
    assert nearness("sofa", "remote control") == nearness("couch", "remote")


def test_nearness_is_symmetric_and_carries_over_to_labels_without_counts():
    assert nearness("banana", "bowl") == nearness("bowl", "banana") > 2
    assert nearness("banana", "toilet") < 0.5
    assert nearness("mango", "bowl") > 1 > nearness("mango", "toilet")


def test_the_pair_table_is_a_distribution_with_the_pairs_nearness():
    table = together("remote", "couch")
    assert table[1, 1] / (table[1].sum() * table[:, 1].sum()) == pytest.approx(nearness("remote", "couch"))
    assert table == pytest.approx(together("couch", "remote").T)
    for label in Vocabulary().labels:
        for other in ("dining table", "chair", label):
            assert together(label, other).sum() == pytest.approx(1.0)
            assert together(label, other).min() > 0


def test_a_caller_cannot_spoil_the_cache():
    with pytest.raises(ValueError, match="read-only"):
        rooms_of("cup")[0] = 1.0


def test_only_the_nearest_labels_lend():
    smoothing = Smoothing(neighbours=2, power=2, doubt=0.5, strength=1)
    assert smoothing.shares(np.array([0.5, 0.1, 1.0, -0.9])) == pytest.approx([1 / 6, 0, 4 / 6, 0])


def test_the_shipped_file_is_small():
    assert SHIPPED.stat().st_size < 1_000_000

import weakref

import numpy as np

from sgg_ros.sensing.pairing import Pairing

MS = 1_000_000


def test_pairs_images_of_one_moment_in_either_order():
    pairing = Pairing(0.015)
    assert pairing.add_color(0, "c0") is None
    assert pairing.add_depth(4 * MS, "d0") == ("c0", "d0")
    assert pairing.add_depth(37 * MS, "d1") is None
    assert pairing.add_color(33 * MS, "c1") == ("c1", "d1")


def test_images_of_different_moments_stay_apart():
    pairing = Pairing(0.015)
    pairing.add_color(0, "c0")
    assert pairing.add_depth(16 * MS, "d") is None


def test_late_depth_finds_the_nearest_colour_and_leaves_the_newer_ones():
    pairing = Pairing(0.05)
    for index in range(4):
        pairing.add_color(index * 33 * MS, f"c{index}")
    assert pairing.add_depth(34 * MS, "d1") == ("c1", "d1")
    assert pairing.add_depth(35 * MS, "again") == ("c2", "again")


def test_a_repeated_frame_pairs_once():
    pairing = Pairing(0.015)
    pairs = [add(5, "image") for _ in range(3) for add in (pairing.add_color, pairing.add_depth)]
    assert list(filter(None, pairs)) == [("image", "image")]


def test_pairs_again_after_the_clock_jumps_back():
    pairing = Pairing(0.015)
    pairing.add_color(900 * MS, "old")
    pairing.add_color(0, "c")
    assert pairing.add_depth(0, "d") == ("c", "d")


def test_colour_without_depth_does_not_pile_up():
    pairing, held = Pairing(0.015), []
    for index in range(100):
        image = np.zeros(1)
        held.append(weakref.ref(image))
        pairing.add_color(index * 33 * MS, image)
    assert sum(image() is not None for image in held) < 10

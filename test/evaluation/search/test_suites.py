import math
import subprocess
import sys
from collections import Counter
from random import Random

import numpy as np
import pytest
import yaml
from box_worlds import box, cup, table

from sgg_ros.config import Config
from sgg_ros.errors import InputError
from sgg_ros.evaluation.search.memories import after_a_while
from sgg_ros.evaluation.search.suites import check_suite, describe_suite, draw_trial
from sgg_ros.evaluation.search.targets import small_labels, small_things
from sgg_ros.evaluation.search.task import _without_episodes
from sgg_ros.graph.vocabulary import Vocabulary
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.simulation.homes import generate_home
from sgg_ros.simulation.homes.moving import moved_anywhere
from sgg_ros.simulation.homes.small_things import place_weights
from sgg_ros.simulation.oracle.visible_parts import VisibleParts
from sgg_ros.simulation.site import site_of

CONFIG, LOW = Config(), Config(robot={"camera_height_m": 0.25})
ROOMS = [
    {"name": "hall", "corners_m": [[0, 0], [3, 0], [3, 3], [0, 3]]},
    {"name": "kitchen", "corners_m": [[3, 0], [7, 0], [7, 3], [3, 3]]},
]


@pytest.fixture
def flat(tmp_path):
    def write(*things, name="flat", **keys):
        world = {"format_version": 1, "rooms": ROOMS, "doors": [{"position_m": [3, 0.7]}]}
        path = tmp_path / f"{name}.yaml"
        path.write_text(yaml.safe_dump(world | {"start": {"position_m": [1, 1]}, "things": things} | keys))
        return [path]

    return write


def share_seen(trial, pose):
    simulator = trial.simulator(CONFIG.robot)
    simulator.pose = pose
    seen = VisibleParts(simulator.scene, CONFIG.robot.camera).at(simulator.map_from_camera)
    return sum(sighting.visible for sighting in seen if sighting.kind == trial.target)


def instances(trial):
    return [thing for thing in trial.world.things if thing.label == trial.target]


def test_a_home_keeps_one_instance_which_no_turn_at_the_start_shows():
    trial, home = draw_trial("homes", 4, CONFIG), generate_home(4)
    assert len(instances(trial)) == 1
    assert trial.target in small_labels()
    others = [[thing for thing in w.things if thing.label != trial.target] for w in (home, trial.world)]
    assert others[0] == others[1]
    assert not any(share_seen(trial, Pose2D(*trial.start.xy_m, yaw / 2)) for yaw in range(13))


def test_another_process_draws_the_same_trial(flat):
    worlds = flat(
        table(5.5, 2.4), cup(5.2, 2.3), cup(5.8, 2.3, label="apple"), box(None, 1, 2.5, [1, 0.6, 0.8])
    )
    script = (
        "import sys, pathlib; from sgg_ros.evaluation.search.suites import Config, draw_trial\n"
        "print(draw_trial('misleading', 3, Config(), [pathlib.Path(sys.argv[1])]))"
    )
    printed = subprocess.run([sys.executable, "-c", script, *worlds], capture_output=True, text=True).stdout
    assert printed.strip() == str(draw_trial("misleading", 3, CONFIG, worlds))


def test_the_shortest_drive_ends_three_metres_from_the_target(flat):
    corridor = [{"name": "corridor", "corners_m": [[0, 0], [20, 0], [20, 2], [0, 2]]}]
    worlds = flat(box("cup", 19.5, 1, [0.1, 0.1, 0.1], elevation_m=1.15), rooms=corridor, doors=[])
    for seed in range(3):
        trial = draw_trial("homes", seed, CONFIG, worlds)
        assert trial.shortest_m == pytest.approx(max(math.dist(trial.start.xy_m, (19.5, 1)) - 3, 0), abs=0.12)
        assert share_seen(trial, trial.start) == 0


def test_a_low_camera_gets_the_same_trial_and_is_told_what_it_cannot_see(flat):
    counter = box(None, 6.2, 2.2, [1.4, 1.4, 0.9], name="counter")
    worlds = flat(counter, cup(6.7, 2.7, on="counter"), box("handbag", 4, 2.7, [0.3, 0.2, 0.2]))
    in_sight = {}
    for seed in range(5):
        usual, low = (draw_trial("homes", seed, config, worlds) for config in (CONFIG, LOW))
        assert (low.target, low.start, usual.in_sight) == (usual.target, usual.start, True)
        in_sight[low.target] = low.in_sight
    assert in_sight == {"cup": False, "handbag": True}


def test_what_is_shut_away_is_never_the_target(flat):
    shut = [box(None, 6, 2, [1, 1, 1]), box("apple", 6, 2, [0.1, 0.1, 0.1], elevation_m=0.4)]
    worlds = flat(*shut, table(4, 2.4), cup(4, 2.3))
    assert {draw_trial("homes", seed, CONFIG, worlds).target for seed in range(4)} == {"cup"}
    with pytest.raises(InputError, match=r"flat\.yaml: things: none is a small thing"):
        draw_trial("homes", 0, CONFIG, flat(*shut))


def test_simulators_of_a_trial_are_fresh_but_share_their_scene(flat):
    trial = draw_trial("homes", 0, CONFIG, flat(table(5.5, 2.4), cup(5.5, 2.3)))
    first = trial.simulator(CONFIG.robot)
    list(first.drive(Pose2D(1, 1)))
    second = trial.simulator(CONFIG.robot)
    assert (second.pose, second.time_s, second.scene) == (trial.start, 0, first.scene)


def test_given_worlds_take_turns_and_an_absent_target_is_gone(flat):
    stocked = [box(label, 3.4 + 0.2 * n, 2.7, [0.1] * 3) for n, label in enumerate(small_labels())]
    worlds = flat(*stocked, name="a") + flat(*stocked, name="b")
    trials = [draw_trial("absent", seed, CONFIG, worlds) for seed in range(3)]
    assert [trial.world_name for trial in trials] == ["a", "b", "a"]
    assert all(len(trial.world.things) == len(stocked) - 1 and not instances(trial) for trial in trials)


def test_a_misleading_place_is_any_other_top_with_equal_chance():
    home = generate_home(1)
    thing = next(thing for thing in small_things(home) if thing.rests_on and max(thing.size_m) < 0.25)
    tops = Counter(moved_anywhere(home, thing, Random(n)).things[-1].rests_on for n in range(200))
    assert thing.rests_on not in tops
    assert {name.split("/")[0] for name in tops} >= {"kitchen", "living room", "bathroom"}
    assert max(tops.values()) < 3 * 200 / len(tops)


def test_three_small_things_in_ten_move_and_only_to_places_that_people_named():
    home = generate_home(1)
    moved = [t for n in range(40) for t in after_a_while(home, Random(n)).things if t not in home.things]
    assert len(moved) / 40 / len(small_things(home)) == pytest.approx(0.3, abs=0.05)
    weights = place_weights()
    never_on_a_bed = {
        name
        for name in ("vase", "bowl", "apple", "banana", "clock", "laptop", "book")
        if name not in weights.tidy["bedroom|bed"] | weights.untidy["bedroom|bed"]
    }
    assert never_on_a_bed
    assert not [t for t in moved if t.label in never_on_a_bed and (t.rests_on or "").endswith("/bed")]


def test_the_memory_shows_things_where_they_were_before_they_moved(flat):
    laptop = box("laptop", 5.5, 2.3, [0.35, 0.25, 0.25], rests_on="table")
    worlds = flat(table(5.5, 2.4), laptop, table(1, 2.4, name="desk"))
    trial = next(t for seed in range(20) if (t := draw_trial("remembered", seed, CONFIG, worlds)).moved)
    (node,) = (node for node in trial.memory.objects if node.label == "laptop")
    assert math.dist(node.position[:2], (5.5, 2.3)) < 0.3
    assert instances(trial)[0].rests_on != "table"
    assert _without_episodes(trial, CONFIG).moved is True


def test_a_suite_says_what_to_fetch(monkeypatch, tmp_path, flat):
    monkeypatch.setenv("SGG_ROS_DATA", str(tmp_path))
    with pytest.raises(InputError, match=r"3ne\.yaml: missing or changed; run `sgg-ros data fetch office`"):
        check_suite("office")
    with pytest.raises(InputError, match="its own worlds"):
        check_suite("virtualhome", flat())
    with pytest.raises(InputError, match="unknown suite 'home'"):
        check_suite("home")
    with pytest.raises(InputError, match="none is a small thing"):
        check_suite("homes", flat(table(5, 2)))


def test_the_four_apartments_take_turns_and_every_room_can_be_reached(public_data):
    for seed in range(4):
        trial = draw_trial("virtualhome", seed, CONFIG)
        assert (trial.world_name, len(instances(trial))) == (f"TestScene{seed + 1}", 1)
        reachable_m = site_of(trial.world, CONFIG.robot).reachable_m
        for room in trial.world.rooms:
            low_m, high_m = room.outline_m.min(axis=0) + 1, room.outline_m.max(axis=0) - 1
            assert ((low_m < reachable_m) & (reachable_m < high_m)).all(axis=1).any()
    assert all(counts["fittings"] for counts in describe_suite("virtualhome")["left_out"].values())


def test_the_furnished_office_can_be_driven_through_all_its_doors(public_data):
    trial = draw_trial("office", 0, CONFIG)
    site = site_of(trial.world, CONFIG.robot)
    assert len(site.reachable_m) > 0.995 * len(site.floor_plan.nodes_m)
    assert {"dining table", "chair", "couch", "refrigerator"} <= {thing.label for thing in trial.world.things}
    for door in yaml.safe_load((public_data / "maps/office/doors.yaml").read_bytes()):
        if door["name"] not in ("d3_402", "d3_404"):  # The lidar never saw into these.
            middle_m = np.mean([door["door_corner_pt_1"], door["door_corner_pt_2"]], axis=0)
            assert np.abs(site.reachable_m - middle_m).max(axis=1).min() < 0.3, door["name"]


@pytest.mark.parametrize(("suite", "count"), [("lookalikes", 4), ("classless", 1)])
def test_a_trial_by_example_has_a_photo_and_things_that_differ(suite, count):
    trial = draw_trial(suite, 2, Config())
    things = [thing for thing in trial.world.things if thing.label == trial.target]
    assert len({(thing.model, thing.color) for thing in things}) == len(things) == count
    assert (Vocabulary().find(trial.target) is None) == (suite == "classless")
    assert trial.photo.shape == (480, 640, 3)

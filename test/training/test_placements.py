import json
import shutil

import numpy as np
import pytest

from sgg_ros.errors import InputError
from sgg_ros.search.priors.habits import ROOMS, SHIPPED, SUPPORTS
from sgg_ros.training.placement_counts import CAP
from sgg_ros.training.placements import count_placements, train_placements
from sgg_ros.training.scanned_rooms import tally_scans
from sgg_ros.training.visual_genome import refine_supports


def test_the_shipped_counts_are_what_the_data_gives(public_data):
    arrays, sources = count_placements(public_data)
    with np.load(SHIPPED) as shipped:
        assert arrays.pop("labels").tolist() == shipped["labels"].tolist()
        for key, array in arrays.items():
            np.testing.assert_allclose(array, shipped[key], rtol=1e-3, atol=1e-6, err_msg=key)
    for counts in sources.values():
        assert counts.sum(axis=-1).max() == pytest.approx(CAP)


@pytest.mark.long
def test_training_makes_the_shipped_vectors_and_they_beat_the_plain_back_off(public_data, tmp_path):
    fits = train_placements(public_data, tmp_path / "made.npz")
    with np.load(tmp_path / "made.npz") as made, np.load(SHIPPED) as shipped:
        assert made["words"] == shipped["words"]
        # Axes of nearly equal weight turn at the least change. Only cosines are used, and stored to 0.01.
        units = (
            each["vectors"] / np.linalg.norm(each["vectors"], axis=1)[:, None] for each in (made, shipped)
        )
        cosines = [each @ each[::10].T for each in units]
        assert np.abs(cosines[0] - cosines[1]).mean() < 0.005
        for table, fit in fits.items():
            assert fit["embeddings"] > max(fit["all_labels"], fit["usual"]) + 0.2
            assert made[f"smoothing_{table}"] == pytest.approx(shipped[f"smoothing_{table}"])


def test_a_scans_kind_comes_from_its_furniture_and_closed_furniture_is_left_out(tmp_path):
    bathroom = {1: "toilet", 2: "towel", 3: "cabinet", 4: "shelf", 5: "jar"}
    scans = [
        {
            "scan": "a",
            "objects": bathroom,
            "relationships": [[2, 3, 0, "lying in"], [5, 4, 0, "standing in"]],
        },
        {"scan": "b", "objects": {1: "bed"}, "relationships": []},
        {"scan": "b", "objects": {2: "pillow"}, "relationships": []},
    ]
    (tmp_path / "relationships_validation.json").write_text(json.dumps({"scans": scans}))
    tally = tally_scans(tmp_path)
    likeliest = tally.rooms.matrix(["towel", "pillow"], ROOMS).argmax(axis=1)
    assert [ROOMS[room] for room in likeliest] == ["bathroom", "bedroom"]
    assert list(tally.supports) == [("jar", "shelf")]


def test_visual_genomes_table_is_shared_among_tables_and_leaves_room_for_the_floor():
    def row(shares):
        return np.array([[shares.get(support, 0.0) for support in SUPPORTS]])

    refined = refine_supports(row({"table": 8.0}), row({"table": 0.25, "nightstand": 0.5, "floor": 0.25}))
    assert refined == pytest.approx(row({"table": 2.0, "nightstand": 4.0, "floor": 2.0}))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("procthor/receptacles.json", '{"Bed": {"Book": {"count": -1, "p": 1}}}', "Bed.Book.count"),
        ("procthor/receptacles.json", "{}", "procthor: it holds no placements"),
        ("3dssg/relationships_validation.json", "[", "not JSON"),
        (
            "3dssg/relationships_validation.json",
            '{"scans": [{"scan": "a", "objects": {}, "relationships": []}]}',
            "3dssg: it holds no placements",
        ),
        ("vg150/triplet_counts_train.csv", "subject,predicate,object,count\ncup,on\n", "train.csv: object"),
    ],
)
def test_a_bad_file_is_named_in_one_line(public_data, tmp_path, name, text, cause):
    for folder in ("procthor", "3dssg", "vg150"):
        (tmp_path / folder).mkdir()
        for path in (public_data / folder).iterdir():
            shutil.copyfile(path, tmp_path / folder / path.name)
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause) as error:
        count_placements(tmp_path)
    assert "\n" not in str(error.value)

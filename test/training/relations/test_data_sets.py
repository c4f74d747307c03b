import json

import h5py
import numpy as np
import pytest
from PIL import ExifTags, Image
from tabletops import write_tabletops

from sgg_ros.errors import InputError
from sgg_ros.training.relations.data_sets import DATA_SETS
from sgg_ros.training.relations.simulated import render_frames


def write_vg150(folder, **changes):
    """Four images: for training, without relations, damaged and so not in the HDF5 file, and for testing."""
    arrays = {
        "split": [0, 0, 2],
        "img_to_first_box": [0, 2, 3],
        "img_to_last_box": [1, 2, 4],
        "img_to_first_rel": [0, -1, 1],
        "img_to_last_rel": [0, -1, 2],
        "labels": [[1], [2], [1], [2], [1]],
        "boxes_1024": [[100, 100, 20, 40]] * 3 + [[512, 256, 256, 128], [128, 128, 64, 64]],
        "relationships": [[0, 1], [4, 3], [3, 4]],
        "predicates": [[1], [1], [2]],
    }
    with h5py.File(folder / "VG-SGG.h5", "w") as file:
        for name, values in (arrays | changes).items():
            file[name] = np.array(values, np.int32)
    names = {"idx_to_label": {"1": "cup", "2": "table"}, "idx_to_predicate": {"1": "on", "2": "under"}}
    (folder / "VG-SGG-dicts.json").write_text(json.dumps(names))
    listed = [{"image_id": id, "width": 800, "height": 600} for id in (1, 2, 1592)]
    (folder / "image_data.json").write_text(
        json.dumps([*listed, {"image_id": 7, "width": 384, "height": 512}])
    )


def test_vg150_gives_corners_in_the_images_own_pixels(tmp_path):
    write_vg150(tmp_path)
    (train,), (test,) = (DATA_SETS["vg150"].read(tmp_path, split) for split in ("train", "test"))
    assert train.triplets == [("cup", "on", "table")]
    assert (test.name, test.size) == ("7.jpg", (384, 512))
    assert test.triplets == [("cup", "on", "table"), ("table", "under", "cup")]
    assert test.boxes.tolist() == [[192, 96, 320, 160], [48, 48, 80, 80]]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"relationships": [[0, 3], [4, 3], [3, 4]]}, "joins boxes of another image"),
        ({"predicates": [[9], [1], [2]]}, "does not match VG-SGG-dicts.json"),
        ({"split": [0, 0]}, "it has 2 images, but image_data.json has 3"),
    ],
)
def test_vg150_files_that_disagree_are_refused(tmp_path, change, cause):
    write_vg150(tmp_path, **change)
    with pytest.raises(InputError, match=cause):
        DATA_SETS["vg150"].read(tmp_path, "train")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"subject": 1', '"subject": 7', "names the id 7, which no object has"),
        ('"id": 2', '"id": 1', "two objects have the id 1"),
        ("[40, 50, 100, 70]", "[40, 50, 60, 20]", "not a corner and a size"),
        ("[40, 50, 100, 70]", "[40, 50, NaN, 70]", "0.objects.0.box.2"),
        ("train_1.png", "train_0.png", "train_0.png is listed twice"),
        ('"object": 0', '"object": 1', "no relation between two objects"),
    ],
)
def test_slips_in_own_annotations_are_named(tmp_path, old, new, cause):
    path = write_tabletops(tmp_path) / "train.json"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        DATA_SETS["own"].read(tmp_path, "train")


def test_own_annotations_may_leave_the_size_to_the_photo(tmp_path):
    path = write_tabletops(tmp_path, count=1) / "train.json"
    path.write_text(path.read_text().replace('"width": 128, "height": 96,', ""), "utf-8-sig")
    sideways = Image.Exif()
    sideways[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (100, 200)).save(tmp_path / "train_0.png", "JPEG", exif=sideways)
    assert DATA_SETS["own"].read(tmp_path, "train")[0].size == (200, 100)


def test_simulated_frames_come_from_other_homes_for_testing(tmp_path):
    render_frames(tmp_path, 4)
    train, test = (DATA_SETS["simulator"].read(tmp_path, split) for split in ("train", "test"))
    assert [image.name.split("_")[1] for image in train + test] == ["0"] * 4 + ["1000"]
    assert all(image.relations and Image.open(image.path).size == image.size for image in train + test)

from zipfile import ZipFile

import numpy as np
import pytest

from sgg_ros.errors import InputError
from sgg_ros.simulation import furniture

# A triangle with y up, as in OBJ files: its apex is at the back, on the left.
WEDGE = "mtllib w.mtl\nv 0 0 1\nv 1 0 1\nv 0 1 0\nusemtl paint\nf 1 2 3\n"
CATALOGUE = "id#1=Own#wedge\nmodel#1=/w/w.obj\nwidth#1=40\ndepth#1=20\nheight#1=10\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SGG_ROS_FURNITURE", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path


def test_a_model_gets_its_catalogue_size_with_z_up_and_its_front_towards_minus_y(folder):
    with ZipFile(folder / "own.sh3f", "w") as library:
        library.writestr("PluginFurnitureCatalog.properties", CATALOGUE)
        library.writestr("w/w.obj", WEDGE)
        library.writestr("w/w.mtl", "newmtl paint\nKd 1 0 0\n")
    mesh = furniture.load_model("Own#wedge")
    expected_m = [[[-0.2, -0.1, 0], [0.2, -0.1, 0], [-0.2, 0.1, 0.1]]]
    np.testing.assert_allclose(mesh.triangles_m, expected_m, atol=1e-6)
    assert mesh.parts[0].texture.tolist() == [[[255, 0, 0]]]
    assert len(list(folder.glob("cache/**/*.npz"))) == 1


def test_missing_furniture_names_the_command_that_installs_it(folder, hall):
    with pytest.raises(InputError, match=r"^no furniture .*`sudo apt install sweethome3d-furniture`"):
        hall(things=[{"model": "Scopia#cup", "position_m": [3, 3]}])


def test_a_world_of_boxes_needs_no_furniture(folder, hall):
    assert len(hall(things=[{"label": "bed", "size_m": [2, 1, 0.5], "position_m": [4, 3]}]).truth) == 1


def test_a_damaged_library_is_named(folder):
    (folder / "broken.sh3f").write_text("not a zip")
    with pytest.raises(InputError, match=r"broken\.sh3f: not a furniture library"):
        furniture.catalogue()

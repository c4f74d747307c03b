from pathlib import Path

import pytest
from pydantic import RootModel

from sgg_ros.config import Config, load_config, reference
from sgg_ros.errors import InputError
from sgg_ros.fusion.rooms import read_room_names
from sgg_ros.graph.ontology import load_ontology
from sgg_ros.settings import read_yaml


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_sets_what_it_names(tmp_path, encoding):
    (tmp_path / "c.yaml").write_text("search:\n  miss_chance: 1e-2\nrobot:\n", encoding, newline="\r\n")
    assert load_config(tmp_path / "c.yaml") == Config(search={"miss_chance": 0.01})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("robot: {radius: 1}", "robot: unknown key 'radius'; did you mean 'radius_m'"),
        ("robot: {radius_m: -1}", "robot.radius_m: .*greater"),
        ("robot: {radius_m: .nan}", "robot.radius_m"),
        ("robot: {}\nrobot: {}", "line 2: 'robot' is given twice"),
        ("robot: [1\nsearch: {}", "line 2: .* from line 1"),
        ("robot:\n\tradius_m: 1", "line 2: .*line 2 has a tab"),
        ("robot:\xa0\n  radius_m: 1", "line 2: .*line 1 has a tab or a no-break space"),
        ("robot: {radius_m: yes}", "robot.radius_m: .*valid number"),
        ("search: {time_limit_s: 1:30}", "search.time_limit_s: .*valid number"),
        ("robot: {radius_m: 0,3}", "robot: unknown key '3'"),
        ("robot: &own {radius_m: *own}", r"line 1: \*own comes before"),
    ],
)
def test_a_mistake_names_file_key_and_cause(tmp_path, text, cause):
    (tmp_path / "c.yaml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=f"c.yaml: {cause}"):
        load_config(tmp_path / "c.yaml")


def test_what_yaml_1_1_would_misread_means_what_it_says(tmp_path):
    text = "perception: {embed: on, optimize: No, model: 2024-05-01, embedding_model: 2.10, ontology: no}"
    (tmp_path / "c.yaml").write_text("robot: {camera_tilt_deg: 045}\n" + text)
    own = {
        "embed": True,
        "optimize": False,
        "model": "2024-05-01",
        "embedding_model": "2.10",
        "ontology": "no",
    }
    assert load_config(tmp_path / "c.yaml") == Config(robot={"camera_tilt_deg": 45}, perception=own)


@pytest.mark.parametrize("number", ["5e-2", "5.0E-02", "0.050000", ".05", "+0.05", "'0.05'"])
def test_a_number_is_read_however_it_is_typed(tmp_path, number):
    (tmp_path / "c.yaml").write_text(f"fusion: {{noise_m: {number}}}")
    assert load_config(tmp_path / "c.yaml").fusion.noise_m == 0.05


def test_keys_are_text_and_aliases_are_written_out(tmp_path):
    (tmp_path / "c.yaml").write_text("101: &one {x: 1, y: 2}\n1.10: {<<: *one, y: 3}")
    rooms = read_yaml(RootModel[dict[str, dict[str, int]]], tmp_path / "c.yaml").root
    assert rooms == {"101": {"x": 1, "y": 2}, "1.10": {"x": 1, "y": 3}}


def test_the_files_that_settings_name_are_known(tmp_path):
    (tmp_path / "config.json").touch()
    files = Config(perception={"model": str(tmp_path)}, fusion={"room_names": "~/rooms.yaml"}).files()
    assert {tmp_path / "config.json", Path.home() / "rooms.yaml"} <= set(files)
    assert Path() not in files


@pytest.mark.parametrize("read", [read_room_names, load_ontology])
def test_a_file_in_the_home_of_an_unknown_user_is_missing(read):
    with pytest.raises(InputError, match=r"~no-such-user/own\.yaml: No such file"):
        read("~no-such-user/own.yaml")


def test_the_settings_page_is_current():
    assert (Path(__file__).parents[1] / "docs/settings.md").read_text() == reference()


def test_the_settings_page_lists_the_choices():
    assert '| `localization` | `"auto"` | `auto`, `slam`, `fixed_map` |' in reference()

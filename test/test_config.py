from pathlib import Path

import pytest

from sgg_ros.config import Config, load_config, reference
from sgg_ros.errors import InputError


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
        ("robot: [", "line 1"),
    ],
)
def test_a_mistake_names_file_key_and_cause(tmp_path, text, cause):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=f"c.yaml: {cause}"):
        load_config(tmp_path / "c.yaml")


def test_the_settings_page_is_current():
    assert (Path(__file__).parents[1] / "docs/settings.md").read_text() == reference()

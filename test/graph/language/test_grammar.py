import pytest

from sgg_ros.graph.language.grammar import counted
from sgg_ros.graph.vocabulary import Vocabulary


@pytest.mark.parametrize("plural", ["knives", "wine glasses", "benches", "teddy bears", "mice", "sheep"])
def test_plurals(plural):
    assert counted(Vocabulary().resolve(plural), 2) == f"2 {plural}"

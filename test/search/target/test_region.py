from sgg_ros.search.target import Target
from sgg_ros.search.target.region import confinement


def test_a_confinement_as_people_type_it_is_the_clean_one():
    for typed in " The Living-Room.", "in the living room":
        assert Target.parse("cup", None, None, *confinement(typed)).room == "living room"
    for typed in "\u201c\u22121,0 4,0 4,3\u201d", "'-1e0,0; 4,0; 4,3'":
        assert confinement(typed) == ("", ((-1, 0), (4, 0), (4, 3)))
    assert len(confinement("0,0 4,0 4,1 1,1 1,3 0,3 0,0")[1]) == 7  # an L, closed by hand


def test_numbers_are_a_polygon_unless_they_could_name_a_room():
    assert confinement("(-1, 0), (4, 0), (4, 3.5)") == ("", ((-1, 0), (4, 0), (4, 3.5)))
    assert [confinement(name)[0] for name in ("101", "2 west")] == ["101", "2 west"]

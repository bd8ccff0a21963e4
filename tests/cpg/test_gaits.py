import pytest

from footfall.cpg.gaits import GAIT_NUMBERS, gait_names, touchdowns


def test_stored_gait_numbers_never_change():
    released = (
        "auto walk amble trot pace canter transverse_gallop rotary_gallop gallop bound pronk run"
    )
    assert {
        name: number for number, name in enumerate(released.split())
    }.items() <= GAIT_NUMBERS.items()
    assert len(set(GAIT_NUMBERS.values())) == len(GAIT_NUMBERS)


@pytest.mark.parametrize("gait", ["canter", "transverse_gallop", "rotary_gallop"])
@pytest.mark.parametrize(("lead", "foot"), [("left", "LF"), ("right", "RF")])
def test_the_lead_is_the_last_forefoot_to_land(gait, lead, foot):
    landings = touchdowns(gait, "quadruped", lead)
    assert max(landings, key=landings.get) == foot


def test_the_gaits_of_a_biped():
    added = ("happy_walk", "tiptoe", "limp", "fast_run", "hop", "long_hop")
    assert gait_names("biped") == ("auto", "walk", "run", *added)

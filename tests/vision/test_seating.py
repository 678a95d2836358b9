"""A nesting disk that has missed its cone is not taken for one that has landed."""

from benchmarks import perching
from benchmarks.pictures import CONDITIONS, DECEPTIONS, FIRST_SEED, Setup, judge
from testbed.rigs import shipped


def test_from_the_side_nested_disks_are_read_and_no_perched_one_is_in_any_light():
    setup = Setup(FIRST_SEED, shipped("crane"))
    taught = setup.taught()
    perched = (setup.deception("disk perched") for _ in range(12))
    assert not any(seen.arrangement for _, seen, _ in judge(taught, perched))
    others = [*map(setup.case, CONDITIONS), *map(setup.deception, DECEPTIONS)]
    results = [(case, seen.arrangement) for case, seen, _ in judge(taught, others)]
    assert all(read in (None, case.truth) for case, read in results)
    assert len([case for case, read in results if case.clear and not read]) <= 1


def test_a_nesting_disk_that_perches_in_physics_stops_the_arm():
    counts = perching.trial(perching.FIRST_SEED, tries=1, aside_mm=(8, 8))
    assert counts == {("perched", "stopped with disk_dropped"): 1}

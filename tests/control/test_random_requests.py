"""Random requests and faults, on the host's player and on the firmware."""

import pytest

from benchmarks.random_requests import OnTheFirmware, OnThePlayer, try_examples


@pytest.mark.parametrize(("machine", "examples"), [(OnThePlayer, 8), (OnTheFirmware, 3)])
def test_it_never_moves_while_stopped_never_drops_the_arm_and_never_hangs(machine, examples):
    try_examples(machine, examples)

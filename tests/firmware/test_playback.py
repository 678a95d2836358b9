"""The host's player and the firmware's are the same arithmetic."""

import json
import random
from pathlib import Path

import pytest

from hanoi_robot.drivers.playback import Playback, Point
from testbed.firmware.player import FirmwarePlayback

SHARED = json.loads(Path(__file__).with_name("playback_vectors.json").read_text())


def point(row):
    return Point(tuple(row[:-1]), bool(row[-1]))


def order(player, what):
    if what == "freeze":
        player.freeze()
    else:
        player.paused = what == "pause"


@pytest.mark.parametrize("make_player", [Playback, FirmwarePlayback])
@pytest.mark.parametrize("name", SHARED["vectors"])
def test_shared_vectors(make_player, name):
    player = make_player(point(SHARED["first"]))
    for step in SHARED["vectors"][name]:
        for row in step.get("push", []):
            player.queue.append(point(row))
        if "do" in step:
            order(player, step["do"])
        for expected in step.get("ticks", []):
            player.tick()
            assert [*player.pulses_us, player.executed, player.moving] == expected


@pytest.mark.parametrize("seed", range(10))
def test_the_players_agree_on_random_scripts(seed):
    chance = random.Random(seed)

    def any_point():
        return Point(tuple(chance.randint(300, 2750) for _ in range(6)), chance.random() < 0.03)

    first = any_point()
    players = Playback(first), FirmwarePlayback(first)
    host, firmware = players
    for _ in range(3000):
        wanted = chance.randrange(60) if chance.random() < 0.03 else 0
        points = [any_point() for _ in range(min(wanted, 48 - len(host.queue)))]
        what = chance.choices([None, "pause", "freeze", "resume"], [200, 2, 1, 12])[0]
        for player in players:
            for each in points:
                player.queue.append(each)
            if what:
                order(player, what)
            player.tick()
        assert firmware.pulses_us == host.pulses_us
        assert (firmware.position, firmware.moving) == (host.position, host.moving)
    assert host.executed > 500

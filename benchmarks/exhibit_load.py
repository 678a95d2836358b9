"""Watch the exhibit from 50 screens, ask it 200 times a second, and see what the arm notices.

python -m benchmarks.exhibit_load [--seconds S] [--idle N]

The exhibit runs in real time in this process, on a loopback port of its own. A second process is
the crowd. Both read the same monotonic clock. With --idle, a third opens that many connections at
once and leaves them idle, each in one of the ways in IDLE. It opens anew those that were dropped,
spread over every 10 s. The exhibit may have 1,024 descriptors.
"""

import argparse
import asyncio
import json
import os
import random
import resource
import select
import socket
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.assembly import assemble
from hanoi_robot.drivers.clock import WallClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.playback import ONE_FRAME, RUNWAYS
from hanoi_robot.drivers.player import Player
from hanoi_robot.exhibit.api.app import serving_exhibit
from hanoi_robot.exhibit.opening_hours import Calendar
from hanoi_robot.exhibit.pin import set_pin
from hanoi_robot.exhibit.show import Show
from hanoi_robot.exhibit.show_runner import ShowRunner
from hanoi_robot.exhibit.turn import Timeouts
from hanoi_robot.rig import load_rig
from hanoi_robot.web.server import LOOPBACK, listen
from testbed.exhibit.rigging import FaultyTwin

SCREENS = 50
DEAD_SCREENS = 5
ASKERS = 20
REQUESTS_PER_S = 200
PIN = "471108"
# Half are answered from the snapshot, and half wait for the show's thread.
REQUESTS = ("GET /state", "POST /resume", "GET /state", "POST /turn/hint")
BRAKING_FRAMES = RUNWAYS[-1] / ONE_FRAME
BROWSER = "Sec-Fetch-Site: same-origin\r\n"
DESCRIPTORS = 1024
RENEWAL_S = 10.0
PAGE_RETRY_S = 1.5
IDLE = {
    "silent": "",
    "half a head": "GET /api/v1/state HTTP/1.1\r\nHost: loc",
    "half a body": "POST /api/v1/turn HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{",
    "kept alive": "GET /api/v1/state HTTP/1.1\r\nHost: localhost\r\n\r\n",
    "unread stream": "GET /api/v1/stream HTTP/1.1\r\nHost: localhost\r\n\r\n",
}


class WatchedPlayer(Player):
    """Notes when it ticks, how many frames it has in hand, and when it is stopped."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.ticks_s = []
        self.in_hand = []
        self.stops_s = []

    def stop(self):
        super().stop()
        self.stops_s.append(time.monotonic())

    def _play(self, playback):
        self.ticks_s.append(time.monotonic())
        ends_at_rest = playback.queue[-1].at_rest if playback.queue else playback.waiting_at_rest
        if playback.moving and not playback.paused and not ends_at_rest:
            self.in_hand.append(len(playback.queue))
        super()._play(playback)


class Line:
    """A kept-alive connection. An HTTP library would take more CPU than the server does."""

    async def open(self, port):
        self.reader, self.writer = await asyncio.open_connection(LOOPBACK, port)
        return self

    def send(self, request, token="none", body="", head=""):
        method, path = request.split()
        self.writer.write(
            f"{method} /api/v1{path} HTTP/1.1\r\nHost: {LOOPBACK}\r\n{head}"
            f"Authorization: Bearer {token}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )

    async def call(self, *arguments):
        self.send(*arguments)
        head = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        length = int(head.split("content-length: ")[1].split()[0])
        return int(head.split()[1]), await self.reader.readexactly(length)


class Crowd:
    def __init__(self, port, seconds):
        self.port = port
        self.ends_s = time.monotonic() + seconds
        self.scenes = 0
        self.statuses = Counter()
        self.answers_s = []
        self.stops_s = []
        self.redials = 0
        self.screens_turned_away = 0

    async def gather(self):
        screens = [self.watch(reads=n < SCREENS) for n in range(1, SCREENS + DEAD_SCREENS)]
        screens.append(self.watch(reads=True, after_s=8, head=BROWSER))  # The local one is late.
        await asyncio.gather(*screens, *map(self.ask, range(ASKERS)), self.stop_now_and_then())
        return self

    async def watch(self, reads, after_s=0, head=""):
        await asyncio.sleep(after_s)
        line = await self.open_stream(head)
        while reads and time.monotonic() < self.ends_s:
            news = await line.reader.read(1 << 16)
            assert news, "The server hung up on a screen."
            self.scenes += news.count(b"event: scene")
        await asyncio.sleep(self.ends_s - time.monotonic())
        line.writer.close()

    async def open_stream(self, head):
        """A server that cannot keep up turns newcomers away, and a page then tries again."""
        while True:
            line = await Line().open(self.port)
            line.send("GET /stream", head=head)
            try:
                await line.reader.readexactly(1)
                return line
            except (ConnectionError, asyncio.IncompleteReadError):
                assert time.monotonic() < self.ends_s, "A screen never got a place."
                line.writer.close()
                self.screens_turned_away += 1
                await asyncio.sleep(PAGE_RETRY_S)

    async def ask(self, number):
        line = await Line().open(self.port)
        due_s = time.monotonic() + number / REQUESTS_PER_S
        for request in cycle(REQUESTS):
            await asyncio.sleep(due_s - time.monotonic())
            if (began_s := time.monotonic()) > self.ends_s:
                return line.writer.close()
            try:
                self.statuses[(await line.call(request))[0]] += 1
            except (ConnectionError, asyncio.IncompleteReadError):  # As a browser would.
                line.writer.close()
                line = await Line().open(self.port)
                self.redials = self.redials + 1
            self.answers_s.append(time.monotonic() - began_s)
            due_s += ASKERS / REQUESTS_PER_S
        return None

    async def stop_now_and_then(self):
        line = await Line().open(self.port)
        dice = random.Random(1)
        _, session = await line.call("POST /staff/session", "none", json.dumps({"pin": PIN}))
        token = json.loads(session)["token"]
        while time.monotonic() < self.ends_s - 3:
            await asyncio.sleep(dice.uniform(1.5, 2.5))
            self.stops_s.append(time.monotonic())
            first = line if len(self.stops_s) % 2 else await Line().open(self.port)
            for each, step in (first, "stop"), (line, "clear"), (line, "start"):
                status, body = await each.call(f"POST /staff/{step}", token)
                assert status == 200, body
            if first is not line:
                first.writer.close()
        line.writer.close()


def crowd(port, seconds):
    return asyncio.run(Crowd(port, seconds).gather())


def idle_line(port, text):
    line = socket.create_connection((LOOPBACK, port), timeout=30)
    with suppress(ConnectionError):
        line.sendall(text.encode())
    return line


def dropped(line):
    """Tell, without reading, whether the server's hanging up has reached this end."""
    poll = select.poll()
    poll.register(line, select.POLLRDHUP)
    return bool(poll.poll(0))


def open_descriptors():
    return len(list(Path("/dev/fd").iterdir()))


def allow_descriptors(count):
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (count, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    )


def idlers(port, seconds, count):
    """Return how many connections were opened, and how long a request behind the first waited."""
    allow_descriptors(count + 100)
    ends_s = time.monotonic() + seconds
    texts = list(IDLE.values())
    time.sleep(4)  # The screens are there first.
    lines = [idle_line(port, texts[n % len(texts)]) for n in range(count)]
    opened = count
    began_s = time.monotonic()
    with idle_line(port, IDLE["kept alive"]) as last:
        assert last.recv(12) == b"HTTP/1.1 200"
    waited_s = time.monotonic() - began_s
    for n in cycle(range(count)):
        if time.monotonic() > ends_s:
            break
        time.sleep(RENEWAL_S / count)
        if dropped(lines[n]):
            lines[n].close()
            lines[n] = idle_line(port, texts[n % len(texts)])
            opened = opened + 1
    return opened, waited_s


def under_load(seconds, idle):
    rig = load_rig("braccio")
    clock = WallClock()
    twin = FaultyTwin(rig, rig.disks.count)
    player = WatchedPlayer(rig, twin, clock)
    with (
        listen(LOOPBACK, 0) as listener,
        assemble(choose_arm(rig, "sim"), clock=clock, simulator=twin, driver=player) as machine,
        ProcessPoolExecutor(2, get_context("spawn")) as others,
    ):
        runner = ShowRunner(Show(machine, Calendar(), Timeouts(), None))
        with serving_exhibit(runner, listener):
            port = listener.getsockname()[1]
            descriptors = []
            outcome = others.submit(crowd, port, seconds)
            idled = others.submit(idlers, port, seconds, idle) if idle else None
            machine.controller.on_move.append(lambda _: descriptors.append(open_descriptors()))
            outcome.add_done_callback(lambda _: runner.end())
            runner.run()
    return (
        outcome.result(),
        idled and idled.result(),
        max(descriptors),
        player,
        runner.show.statistics,
    )


def spread(seconds):
    median, high, worst = 1000 * np.percentile(seconds, [50, 99, 100])
    return f"median {median:.1f} ms, 99 % {high:.1f} ms, worst {worst:.1f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, choices=range(10, 601), metavar="S")
    parser.add_argument("--idle", type=int, default=0, choices=range(4001), metavar="N")
    options = parser.parse_args()
    load_before = os.getloadavg()[0]
    seconds = options.seconds
    allow_descriptors(DESCRIPTORS)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HANOI_ROBOT_STATE_DIR"] = folder
        set_pin(PIN)
        people, idled, descriptors, player, figures = under_load(seconds, options.idle)
    stops_s = [acted - sent for sent, acted in zip(people.stops_s, player.stops_s, strict=True)]
    starved = sum(frames < BRAKING_FRAMES for frames in player.in_hand)
    print(f"{SCREENS} screens got {people.scenes / SCREENS / seconds:.1f} scenes a second each")
    print(f"{len(people.answers_s) / seconds:.0f} requests a second, {dict(people.statuses)}")
    print(f"Answers: {spread(people.answers_s)}. Askers who had to reconnect: {people.redials}")
    print(f"Times that a new screen was turned away and tried again: {people.screens_turned_away}")
    for kind, each in ("an open", stops_s[::2]), ("a new", stops_s[1::2]):
        print(f"{len(each)} stops on {kind} connection, to frozen pulses:", spread(each))
    if idled:
        print(f"{options.idle} idle connections, {idled[0]} with those that were opened anew")
        print(f"A request right behind the first {options.idle} waited {idled[1] * 1000:.0f} ms")
    print(f"At most {descriptors} descriptors of {DESCRIPTORS}, counted after each move")
    print(f"Fewest frames in hand: {min(player.in_hand)}. Ticks short of frames: {starved}")
    print("Player's ticks, beyond 20 ms apart:", spread(np.diff(player.ticks_s) - FRAME_S))
    print(f"Player's latest tick: {player.worst_lateness_s * 1000:.1f} ms after its time")
    print(f"{figures.today.moves} moves. Faults:", Counter(f.code for f in figures.tally.faults))
    print(f"The exhibit used {time.process_time() / seconds:.0%} of a core")
    print(f"Load average: {load_before:.1f} before, {os.getloadavg()[0]:.1f} after")


if __name__ == "__main__":
    main()

"""What each of the page's sentences claims, as a condition on the API's state and staff status."""

import json
import re
from types import SimpleNamespace

from hanoi_robot.exhibit.api.app import PAGE

TEXTS = {
    path.stem: json.loads(path.read_text(encoding="utf-8")) for path in PAGE.glob("text/*.json")
}
READ = """() => ({
    language: document.documentElement.lang.slice(0, 2),
    screen: document.body.dataset.screen,
    lines: [...document.querySelectorAll("#panel :is(p, h2, h3), .why, .count")]
        .map((p) => p.textContent),
    figures: [...document.querySelectorAll(".turn .figure b")].map((b) => b.textContent),
    disks: document.querySelectorAll(".challenge .disk").length,
})"""


def _playing(f):
    return f.phase == "playing" and f.paused_s is None


CLAIMS = {
    "why.paused": lambda f, count: f.paused_s == int(count) and f.reason != "fault",
    "why.parking": lambda f: f.moving and f.status != "open",
    "why.waiting": lambda f: _playing(f) and not (f.move or f.checking),
    "why.ready": lambda f: f.status == "open" and not (f.move or f.checking),
    "why.checking": lambda f: f.checking and f.paused_s is None and not f.move,
    "why.done": lambda f: f.arrangement == f.goal,
    "why.free": lambda f, disk, to: f.move and (f.move["disk"], f.move["to"]) == (int(disk), to),
    "why.following": lambda f, disk, to: f.mode == "play" and f.move and f.move["to"] == to,
    "why.leftOver": lambda f: f.move and not f.goal,
    "caption.count": lambda f, count, total: f.moves_total == int(total) >= int(count),
    "home.heading": lambda f: f.status == "open" and f.phase in (None, "done"),
    "turn.preparing": lambda f: f.phase == "preparing" and not f.checking,
    "turn.settling": lambda f: f.phase == "preparing",
    "turn.caughtUp": lambda f: f.turn["board"] == f.turn["goal"],
    "turn.checking": lambda f: f.checking and not f.can_move,
    "turn.countdown": lambda f, peg: f.phase == "countdown" and f.turn["goal"][peg],
    "turn.finishing": lambda f: f.phase == "finishing",
    "turn.pick": lambda f, peg: f.can_move and f.seconds_left > 15 and f.turn["goal"][peg],
    "turn.put": lambda f, disk: f.can_move,
    "turn.idle": lambda f, count: _playing(f) and f.seconds_left == int(count) and not f.late,
    "turn.late": lambda f, count: _playing(f) and f.seconds_left == int(count) and f.late,
    "turn.wait": lambda f: _playing(f) and not f.can_move,
    "turn.paused": lambda f: f.paused_s is not None,
    "turn.over": lambda f: f.turn is None,
    "turn.beaten": lambda f, peg: f.winner == "robot",
    "result.visitor": lambda f: f.winner == "visitor",
    "result.robot": lambda f: f.winner == "robot",
    "result.helped": lambda f: f.result == "helped",
    "result.built": lambda f: f.result == "built" and f.arrangement == f.turn["goal"],
    "checking.heading": lambda f: f.checking,
    "checking.failed": lambda f: f.fault and f.fault["code"] == "drift",
    "resting.heading": lambda f: f.status == "resting" and not f.checking,
    "closed.heading": lambda f: f.status == "closed" and not f.checking,
    "closed.opens": lambda f, when: f.opens_at and f.reason is None,
    "closed.staff": lambda f, when: f.opens_at and f.needs_staff,
    "waiting.heading": lambda f: f.status == "waiting" and not f.checking,
    "out_of_order.text": lambda f: f.fault or f.obstacle,
    "status.open": lambda f: f.status == "open",
    "status.resting": lambda f: f.status == "resting",
    "status.closed": lambda f: f.status == "closed",
    "reason.parked": lambda f: f.reason == "parked",
    "reason.check": lambda f: f.reason == "check",
    "power.on": lambda f: f.energised,
    "power.mayBeOn": lambda f: f.energised,
    "power.off": lambda f: not (f.energised or f.checking),
    "status.checking": lambda f: f.checking,
    "fault.stopped": lambda f: f.fault and f.fault["code"] == "stopped",
    "fault.collision": lambda f: f.fault and f.fault["code"] == "collision",
    "step.start.how": lambda f: f.needs == ["start"],
    "step.rest.how": lambda f: not f.energised,
    "disks.how": lambda f, disk: not f.energised,
}
_TURN_KEYS = "mode", "phase", "can_move", "seconds_left", "winner", "result"


def disagreements(page, state, status):
    """Return the claims that the screen makes or owes, and those of them that do not hold."""
    screen = SimpleNamespace(**page.evaluate(READ))
    turn = state["turn"] or {}
    extra = {key: turn.get(key) for key in _TURN_KEYS} | {"late": turn.get("out_of_time")}
    facts = SimpleNamespace(**status | state | extra)
    verdicts = {}
    for key, holds in CLAIMS.items():
        template = re.escape(TEXTS[screen.language][key])
        pattern = "(?:^| )" + re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", template) + "(?:$| )"
        for line in screen.lines:
            if found := re.search(pattern, line):
                verdicts[key] = holds(facts, **found.groupdict())
    if facts.fault and screen.screen not in ("staff", "story"):
        verdicts["a fault warns"] = "out_of_order.text" in verdicts
    if screen.figures:
        keys = ["moves", "robot_moves", "fewest"] if facts.mode == "race" else ["moves", "fewest"]
        verdicts["the score"] = screen.figures[:-1] == [str(turn.get(key)) for key in keys]
    if screen.disks:
        verdicts["the disks"] = screen.disks == sum(map(len, facts.arrangement.values()))
    return list(verdicts), [claim for claim, holds in verdicts.items() if not holds]

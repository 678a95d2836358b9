"""Stills of the exhibit's screens, which a page can show again in any language and at any size.

A still is a copy of all that the page knows. Those of the tour come from a live show. The others
are staged from them, since a camera, every fault and every refusal would take many shows.
"""

import base64
import io
from pathlib import Path
from typing import get_args

from PIL import Image

from hanoi_robot.drift.report import DriftOutcome
from hanoi_robot.errors import FaultCode, FaultyPart
from hanoi_robot.exhibit.schemas import WaitReason, WarningKey
from hanoi_robot.vision.observation import Doubt
from testbed.exhibit.claims import TEXTS
from testbed.exhibit.tour import tour

AUDIT = Path(__file__).with_name("audit.js").read_text(encoding="utf-8")
LANGUAGES = sorted(TEXTS)
SIZES = {
    "kiosk": {"width": 1024, "height": 600},
    "wide": {"width": 1920, "height": 1080},
    "tall": {"width": 1080, "height": 1920},
    "phone": {"width": 320, "height": 568},
    "phone-turned": {"width": 740, "height": 360},
    "small-phone-turned": {"width": 568, "height": 320},
}
REPORT = "The servo `shoulder` said so. See /home/pi/.local/state/hanoi-robot/braccio/robot.log."
_SIGHTS = ["hand", *Doubt]
_SIMULATED = {"simulated_table": {"stacks": {"A": [5, 4], "B": [3], "C": [1]}, "loose": [2]}}
_COPY = "async () => structuredClone((await import('/page/store.js')).page)"
# A hidden page leaves the server alone, so nothing changes under a still.
_HIDE = "Object.defineProperty(document, 'hidden', { configurable: true, value: true })"
_SHOW_AND_AUDIT = f"""async ([still, languages]) => {{
    const audit = {AUDIT}
    const {{ update }} = await import("/page/store.js");
    return languages.flatMap((language) => {{
        const copy = structuredClone(still);
        const {{ appearance }} = copy.state;
        appearance.languages = [...new Set([language, ...appearance.languages])];
        update({{ ...copy, language }});
        for (const details of document.querySelectorAll("details")) details.open = true;
        return audit().map((fault) => `${{language}}: ${{fault}}`);
    }});
}}"""


def take_stills(page, exhibit):
    """Walk the tour, which stops the exhibit, and return a still of each screen by its name."""
    stills = {name: page.evaluate(_COPY) for name in tour(page, exhibit)}
    page.evaluate(_HIDE)
    every_language = {"appearance": {"languages": LANGUAGES}}
    return {name: _changed(still, state=every_language) for name, still in stills.items()}


def show(page, still, languages):
    """Show a still in each language, and return what is wrong. The last stays on the page."""
    return page.evaluate(_SHOW_AND_AUDIT, [still, languages])


def staged_stills(toured):
    """Return stills, by name, of the screens that the tour does not reach."""
    parts = _visitors, _stacking, _troubles, _camera, _settings
    return {name: still for part in parts for name, still in part(toured)}


def _changed(old, **changes):
    """Return a copy with some values changed. A dict is merged into the one that is there."""
    merged = dict(old)
    for key, value in changes.items():
        is_nested = isinstance(value, dict) and isinstance(old.get(key), dict)
        merged[key] = _changed(old[key], **value) if is_nested else value
    return merged


def _saying(still, key, **slots):
    return {**still, "message": {"key": key, "slots": slots, "bad": True}}


def _keys(prefix):
    return [key for key in TEXTS["en"] if key.startswith(prefix)]


def _picture():
    file = io.BytesIO()
    Image.new("RGB", (64, 48), "gray").save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def _visitors(toured):
    home = toured["home"]
    playing = _changed(toured["hint"], local={"from": None}, state={"turn": {"hint": None}})
    yield "race-set-up", _changed(toured["set-up"], local={"mode": "race"})
    yield "five-doors", _changed(home, state={"can_stack": True})
    for name in "home", "paused":
        yield (
            f"{name}-bilingual",
            _changed(toured[name], state={"appearance": {"languages": ["fr"]}}),
        )
    yield "afar", _changed(home, state={"watch_only": True})
    yield "checking", _changed(toured["waiting"], state={"checking": True})
    yield "check-failed", _changed(toured["out-of-order"], state={"check_failed": True})
    far_off = {"opens_at": "2099-09-23T10:30", "needs_staff": True}
    yield "closed-for-long", _changed(toured["closed"], state=far_off)
    for mode in "play", "challenge", "stack":
        yield f"watching-{mode}", _changed(toured["taken"], state={"turn": {"mode": mode}})
    for name, turn in {
        "perfect": {"mode": "play", "winner": None},
        "longer": {"mode": "play", "winner": None, "moves": 29},
        "beaten": {"winner": "robot", "moves": 12},
        "built": {"mode": "challenge", "winner": None, "result": "built"},
        "rearranged": {"result": "rearranged"},
        "unseen": {"result": "unseen"},
    }.items():
        yield name, _changed(toured["won"], state={"turn": turn})
    for sight in _SIGHTS:
        yield f"waiting-{sight}", _changed(playing, state={"camera_wait": sight})
    prompts = "checking settling caughtUp yoursFirst judging beaten idle late wait early paused"
    for prompt in prompts.split():
        yield f"prompt-{prompt}", _saying(playing, f"turn.{prompt}", count=15, peg="C")
    for key in "error.offline", "error.taken", "turn.over", "refusal.pause_too_long":
        yield key, _saying(home, key)


def _stacking(toured):
    turn = {"mode": "stack", "can_go": True, "seconds_left": 60}
    stacking = _changed(toured["race"], state={"turn": turn, "energised": False})
    for phase in "preparing", "stacking", "looking", "countdown", "finishing", "done":
        yield f"stack-{phase}", _changed(stacking, state={"turn": {"phase": phase}})
    refused = {"phase": "stacking", "problem": "hand", "seconds_left": 9}
    yield "stack-refused", _changed(stacking, state={"turn": refused})
    yield "stack-simulated", _changed(stacking, state={"turn": {"phase": "stacking"}, **_SIMULATED})
    yield "stack-simulated-refused", _changed(stacking, state={"turn": refused, **_SIMULATED})


def _troubles(toured):
    def with_status(name, **status):
        return _changed(toured[name], staff={"status": status})

    for code in FaultCode:
        yield f"fault-{code}", with_status("fault", fault={"code": code, "message": REPORT})
    for part in FaultyPart:
        obstacle = {"part": part, "message": REPORT}
        yield f"obstacle-{part}", with_status("fault", fault=None, obstacle=obstacle, needs=[])
    for reason in WaitReason:
        waiting = with_status("running", reason=reason, needs=["start"], actions=["start"])
        yield f"reason-{reason}", _changed(waiting, state={"status": "waiting"})
    for step in "clear", "rest", "check_drift":
        yield f"step-{step}", with_status("fault", needs=[step, "start"], actions=[step, "park"])
    warnings = [{"key": key, "message": REPORT} for key in get_args(WarningKey)]
    yield "warnings", with_status("running", warnings=warnings)
    teachable = {"pegs": list("ABC"), "servos": ["base", "shoulder", "wrist_roll", "gripper"]}
    yield "teach", with_status("running", teachable=teachable, actions=["teach"])
    yield "teaching", with_status("running", obstacle=obstacle, actions=["teach"])
    yield "door-open", _saying(toured["fault"], "refusal.door_open")
    for error in "wrong_pin", "slow_down", "no_pin", "not_staff":
        yield f"pin-{error}", _saying(toured["pin"], f"error.{error}", count=60)


def _camera(toured):
    sight = {
        "problem": None,
        "src": _picture(),
        "retries": {"A": 0, "B": 12, "C": 1},
        "advice": REPORT,
        "pictures": ["20260302-101500.jpg", "20260303-161500.jpg"],
    }
    staff = {"sight": sight, "status": {"camera": True}}
    yield "camera", _changed(toured["running"], staff=staff, local={"tab": "camera"})
    looking = {"status": {"actions": ["disks", "look"]}}
    look = _changed(toured["disks"], staff=_changed(staff, **looking))
    yield "look", _changed(look, state={"simulated_table": None})
    yield "look-simulated", _changed(look, state=_SIMULATED)
    days = [
        {"date": f"2026-03-0{day}", "zeros_deg": {"base": day, "shoulder": -1}}
        | {"sags_percent": {"shoulder": 9 * day}}
        for day in (1, 2, 3)
    ]
    drift = {"record": "ready", "alarm_mm": 1.5, "last_check": None, "errand": None, "days": days}
    drift["bound"] = {"zero_deg": 5, "sag_percent": 60}
    tab = _changed(toured["running"], staff=staff | {"drift": drift}, local={"tab": "drift"})
    for record in "ready", "no_camera", "missing", "stale":
        yield f"drift-{record}", _changed(tab, staff={"drift": {"record": record}})
    for outcome in DriftOutcome:
        check = {"at": "2026-09-23T10:15", "outcome": outcome, "mm": 2.3, "message": REPORT}
        check["passed"] = outcome in ("in_place", "corrected")
        yield f"drift-{outcome}", _changed(tab, staff={"drift": {"last_check": check}})


def _settings(toured):
    settings = _changed(toured["settings"], staff={"status": {"camera": True}})
    edits = {"hours": "after_boot", "rest_min": 3, "accent": "#002050"}
    yield "settings-after-boot", _changed(settings, drafts={"settings": edits})
    slots = {"limit": 5, "percent": 80, "code": "nl", "number": 2}
    whys = [key for key in _keys("refusal.") if key not in ("refusal.sight", "refusal.fault")]
    fields = [*settings["staff"]["settings"], "logo"]
    marks = {field: {"key": why, "slots": slots} for field, why in zip(fields, whys, strict=False)}
    refused = _changed(settings, local={"marks": marks})
    yield "refused", _saying(refused, "settings.refused", setting={"key": "settings.alert_urls"})

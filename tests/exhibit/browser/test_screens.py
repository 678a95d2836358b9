import re
from pathlib import Path

from hanoi_robot.errors import FaultCode, FaultyPart
from hanoi_robot.exhibit.schemas import WaitReason
from hanoi_robot.exhibit.settings import Settings
from hanoi_robot.planner import IllegalReason
from testbed.exhibit.claims import TEXTS
from testbed.exhibit.fingers import expected, hide_picture
from testbed.exhibit.freezable import FreezableExhibit
from tests.exhibit.browser.tour import SIZES, tour

AUDIT = Path(__file__).with_name("audit.js").read_text()
# Resizing the window is slow. So keep a copy of each screen, and audit all the copies at each size.
COPY_IN_EACH_LANGUAGE = """(name) => {
    window.copies ??= [];
    for (const _ of ["en", "zh"]) {
        const { lang } = document.documentElement;
        copies.push({ name, lang, body: document.body.cloneNode(true) });
        document.querySelector("#bar [lang]").click();
    }
}"""
AUDIT_COPIES = f"""() => {{
    const audit = {AUDIT}
    const live = document.body;
    const faults = copies.flatMap(({{ name, lang, body }}) => {{
        document.documentElement.lang = lang;
        document.body = body;
        return audit().map((fault) => `${{name}}, ${{lang}}: ${{fault}}`);
    }});
    document.body = live;
    return faults;
}}"""


def slots(entry):
    return set(re.findall(r"\{(\w+)\}", entry["other"] if isinstance(entry, dict) else str(entry)))


def test_both_languages_have_the_same_entries_and_slots():
    english, chinese = (
        {key: slots(entry) for key, entry in TEXTS[x].items()} for x in ("en", "zh")
    )
    del chinese["locale"]
    assert chinese.items() <= english.items()


def test_every_code_and_setting_has_words():
    refused = IllegalReason.EMPTY_PEG, IllegalReason.LARGER_ON_SMALLER, IllegalReason.SAME_PEG
    keys = {f"fault.{code}" for code in FaultCode} | {f"illegal.{why}" for why in refused}
    keys |= {f"settings.{name}" for name in Settings.model_fields if name != "version"}
    keys |= {f"obstacle.{part}" for part in FaultyPart} | {f"reason.{hold}" for hold in WaitReason}
    assert keys <= set(TEXTS["en"])


def test_every_screen_is_legible_and_fits_in_both_languages_at_every_size(browse):
    faults = []
    with FreezableExhibit(pace=0, disks=5, patient=True) as exhibit:
        page = browse(exhibit.url, 720, 540, reduced_motion="reduce", device_scale_factor=0.5)
        hide_picture(page)
        for screen in tour(page, exhibit):
            page.evaluate(COPY_IN_EACH_LANGUAGE, screen)
        for size, viewport in SIZES.items():
            page.set_viewport_size(viewport)
            faults += [f"{size}: {fault}" for fault in page.evaluate(AUDIT_COPIES)]
        page.close()
    expected(page, "ERR_CONNECTION")
    assert not faults, "\n".join(faults)


def test_the_audit_can_fail(visit):
    page = visit()
    spoilt = "color: #667; min-height: 0; height: 30px; width: 50px; margin-top: 900px"
    page.locator(".door").first.evaluate("(door, style) => door.style.cssText = style", spoilt)
    found = page.evaluate(AUDIT)
    page.locator(".door").first.evaluate("door => door.style.cssText = ''")
    for kind in "contrast", "only 50 by 30", "too wide", "too tall":
        assert any(fault.startswith(kind) for fault in found), found

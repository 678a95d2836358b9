"""A slice of `benchmarks.exhibit_languages`."""

from testbed.exhibit.fingers import expected, hide_picture
from testbed.exhibit.freezable import FreezableExhibit
from testbed.exhibit.stills import AUDIT, LANGUAGES, SIZES, show, staged_stills, take_stills


def test_every_screen_is_legible_and_fits_in_one_language_after_another(browse):
    faults = []
    with FreezableExhibit(pace=0, disks=5, patient=True) as exhibit:
        page = browse(exhibit.url, 720, 540, reduced_motion="reduce", device_scale_factor=0.5)
        hide_picture(page)
        toured = take_stills(page, exhibit)
        for first, (size, viewport) in enumerate(SIZES.items()):
            page.set_viewport_size(viewport)
            stills = toured | staged_stills(toured) if size == "kiosk" else toured
            for number, (name, still) in enumerate(stills.items(), start=first):
                found = show(page, still, [LANGUAGES[number % len(LANGUAGES)]])
                faults += [f"{size}, {name}, {fault}" for fault in found]
        page.close()
    expected(page, "ERR_CONNECTION")
    assert not faults, "\n".join(faults)


def test_the_audit_can_fail(visit):
    page = visit()
    spoilt = "color: #667; min-height: 0; height: 30px; width: 50px; margin-top: 900px"
    page.locator(".door").first.evaluate("(door, style) => door.style.cssText = style", spoilt)
    page.evaluate("""() => {
        document.body.insertAdjacentHTML("beforeend", "<p>off_target<select><option>Very long");
        document.body.lastChild.lastChild.style.width = "50px";
    }""")
    found = page.evaluate(AUDIT)
    page.evaluate("document.body.lastChild.remove()")
    page.locator(".door").first.evaluate("door => door.style.cssText = ''")
    kinds = ["contrast", "only 50 by 30", "too wide", "too tall"]
    kinds += ["broken word", "cut off", "spills over", "raw words"]
    for kind in kinds:
        assert any(fault.startswith(kind) for fault in found), found

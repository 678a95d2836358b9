"""The logo, and the reasons for which settings are refused."""

import io

import pytest
from PIL import Image

from hanoi_robot.exhibit.languages import available_languages, slots_of
from hanoi_robot.exhibit.logo import LOGO_FILE, Logo
from hanoi_robot.exhibit.settings import Settings, SettingsStore
from hanoi_robot.web.errors import ApiError
from testbed.exhibit.live import LiveExhibit
from tests.exhibit.clients import staff


def picture(size=(90, 30), kind="PNG"):
    file = io.BytesIO()
    Image.effect_noise(size, 50).save(file, kind)
    return file.getvalue()


def test_only_a_whole_small_png_replaces_the_logo(tmp_path):
    png = picture()
    logo = Logo(tmp_path)
    logo.change(png)
    script = b"<svg><script>alert(1)</script></svg>"
    flipped = png[:99] + bytes([png[99] ^ 1]) + png[100:]
    too_wide = picture((2049, 1))
    for bad in b"", script, png + script, png[:-12], flipped, picture(kind="JPEG"), too_wide:
        with pytest.raises(ApiError, match="whole PNG"):
            logo.change(bad)
    assert Logo(tmp_path).picture == png
    (tmp_path / LOGO_FILE).write_bytes(script)
    assert Logo(tmp_path).picture is None


def test_a_logo_and_the_longest_settings_get_through_the_api():
    with LiveExhibit(pace=1, disks=2) as exhibit:
        client = exhibit.client
        client.headers.update(staff(exhibit))
        png = picture((400, 400))
        assert client.put("/staff/logo", content=png).status_code == 204
        served = client.get("/logo")
        assert (served.content, served.headers["content-type"]) == (png, "image/png")
        assert client.put("/staff/logo", content=bytes(2**18 + 1)).status_code == 413
        client.delete("/staff/logo")
        assert client.get("/logo").status_code == 404
        longest = {"notice": "塔" * 300, "closed_dates": ["2026-12-24"] * 731}
        client.patch("/staff/settings", json=longest).raise_for_status()


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [
        ("alert_urls", ["json://a"] * 6, "too_many"),
        ("alert_urls", ["a" * 501], "too_long"),
        ("title", "a" * 81, "too_long"),
        ("speed", 0.1, "too_small"),
        ("speed", 0.9, "failed_speed"),
        ("rest_min", 61, "too_large"),
        ("closes", "09:00", "same_hours"),
        ("heartbeat_url", "example", "not_web_address"),
        ("supervised", True, "needs_camera"),
        ("language", "nl", "no_such_language"),
        ("language", "../en", "invalid"),
        ("accent", "red; background: url(x)", "invalid"),
        ("closed_dates", ["2026-02-30"], "invalid"),
        ("closed_dates", [86400], "invalid"),
    ],
    ids=lambda value: str(value)[:14],
)
def test_a_refusal_names_its_field_and_has_a_text(tmp_path, field, value, reason):
    store = SettingsStore(tmp_path, Settings(hours="clock"), can_stack=False, failed_speed=0.8)
    with pytest.raises(ApiError) as refusal:
        store.change({field: value})
    assert (refusal.value.field, refusal.value.reason) == (field, reason)
    text = available_languages().languages["en"].texts[f"refusal.{reason}"]
    assert slots_of(text) == set(refusal.value.details)

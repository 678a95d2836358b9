"""The staff's PIN and sessions."""

import pytest

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import InputError
from hanoi_robot.exhibit.pin import StaffLogin, has_pin, set_pin
from hanoi_robot.web.errors import ApiError


def guess(login, pin):
    with pytest.raises(ApiError) as caught:
        login.log_in(pin)
    return caught.value.code, caught.value.retry_in_s


def test_there_is_no_default_pin_and_a_set_one_is_hashed(state_dir):
    login = StaffLogin(ManualClock())
    assert guess(login, "0000") == ("no_pin", None)
    for bad in "", "123", "12 34", "abcd", "1" * 13:
        with pytest.raises(InputError, match="4 to 12 digits"):
            set_pin(bad)
    assert not has_pin()
    set_pin("９０８１７２６３５４\n")
    assert "9081726354" not in (state_dir / "exhibit-pin.json").read_text()
    assert login.log_in("9081726354")


def test_wrong_guesses_are_slowed_even_for_the_right_pin_and_later_forgiven():
    set_pin("4711")
    login = StaffLogin(clock := ManualClock())
    waits_s = []
    for _ in range(10):
        clock.sleep(waits_s[-1] if waits_s else 0)
        waits_s.append(guess(login, "0000")[1])
    assert waits_s == [0, 0, 2, 4, 8, 16, 32, 60, 60, 60]
    assert guess(login, "4711") == ("slow_down", 60)
    clock.sleep(1000)
    assert guess(login, "0000") == ("wrong_pin", 0)


def test_a_session_lapses_though_its_page_keeps_polling():
    set_pin("4711")
    login = StaffLogin(clock := ManualClock())
    token = login.log_in("4711")
    for renew in True, False:
        clock.sleep(500)
        login.require_session(token, renew=renew)
    clock.sleep(101)
    with pytest.raises(ApiError, match="PIN"):
        login.require_session(token, renew=True)


def test_a_session_ends_with_its_pin_but_not_with_a_file_that_cannot_be_read(state_dir):
    set_pin("4711")
    login = StaffLogin(ManualClock())
    old = login.log_in("4711")
    set_pin("4712")
    for _ in "before anybody has used the new PIN", "and after":
        with pytest.raises(ApiError):
            login.require_session(old, renew=True)
        new = login.log_in("4712")
    (state_dir / "exhibit-pin.json").write_text("{")
    login.require_session(new, renew=True)

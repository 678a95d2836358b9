"""The staff's PIN: stored as a salted hash, guessed only slowly, and exchanged for a session."""

import hashlib
import math
import re
import secrets
import threading
import unicodedata
from typing import Annotated, ClassVar

from pydantic import Field

from hanoi_robot.drivers.clock import Clock
from hanoi_robot.errors import InputError, Part, blaming
from hanoi_robot.exhibit.json_store import Record, StoredFile
from hanoi_robot.files import state_dir
from hanoi_robot.web.errors import ApiError, ApiErrorCode

FREE_GUESSES = 2
"""The third wrong PIN is the first to be followed by a wait."""
LONGEST_WAIT_S = 60
"""Staff wait no longer than this after a child has had a go at the keypad."""
FORGIVEN_AFTER_S = 900
SESSION_S = 600
HOW_TO_SET = "Set one on the exhibit's computer with `hanoi-robot exhibit --set-pin`."


class HashedPin(Record):
    PRIVATE: ClassVar[bool] = True

    salt: str
    scrypt: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


def set_pin(typed: str) -> None:
    """Store a new PIN for every rig in the state folder. It ends the sessions of the old one."""
    pin = _digits(typed)
    if not re.fullmatch("[0-9]{4,12}", pin):
        raise InputError("A PIN has 4 to 12 digits, since staff type it on a keypad. Try again.")
    salt, file = secrets.token_hex(16), _file()
    try:
        file.save(HashedPin(salt=salt, scrypt=_hashed(pin, salt)))
    except OSError as error:
        raise InputError(f"The PIN cannot be saved in {file.path.parent}: {error}.") from None


def has_pin() -> bool:
    return _file().load() is not None


def require_pin() -> None:
    """Raise InputError unless staff can sign in, as a real arm needs."""
    file = _file()
    if file.load() is not None:
        return
    if file.damage:
        with blaming(Part.PIN):
            raise InputError(f"The staff's PIN is lost: {file.damage} {HOW_TO_SET}")
    raise InputError(f"A real arm needs staff, and staff need a PIN. {HOW_TO_SET}")


class StaffLogin:
    """Lets staff in. The wait after wrong guesses is shared by all screens."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._guessing = clock, threading.Lock()
        self._wrong_guesses, self._shut_until_s = 0, -math.inf
        self._lapses_s: dict[str, float] = {}
        self._pin: HashedPin | None = None
        """The one with which the sessions were opened."""

    def log_in(self, typed: str) -> str:
        """Return a session's token. Hashing is slow by design, so keep it off the event loop."""
        if not self._guessing.acquire(blocking=False):
            raise ApiError(ApiErrorCode.SLOW_DOWN, "Another PIN is being checked.", retry_in_s=1)
        try:
            self._judge(_digits(typed))
        finally:
            self._guessing.release()
        token, now_s = secrets.token_urlsafe(), self._clock.now()
        alive = {old: at_s for old, at_s in self._lapses_s.copy().items() if at_s > now_s}
        self._lapses_s = alive | {token: now_s + SESSION_S}
        return token

    def admit(self, token: str, *, renew: bool) -> None:
        now_s = self._clock.now()
        if self._lapses_s.get(token, -math.inf) <= now_s or self._pin_has_changed():
            raise ApiError(ApiErrorCode.NOT_STAFF, "Open a session with the staff's PIN first.")
        if renew:
            self._lapses_s[token] = now_s + SESSION_S

    def log_out(self, token: str) -> None:
        self._lapses_s.pop(token, None)

    def _pin_has_changed(self) -> bool:
        """A file that cannot be read just now must not keep staff from stopping the arm."""
        file = _file()
        return file.load() != self._pin and not file.damage

    def _judge(self, pin: str) -> None:
        if (early_s := self._shut_until_s - self._clock.now()) > 0:
            message = "Too many wrong PINs. Wait, then try again."
            raise ApiError(ApiErrorCode.SLOW_DOWN, message, retry_in_s=math.ceil(early_s))
        file = _file()
        if (stored := file.load()) is None:
            raise ApiError(
                ApiErrorCode.NO_PIN, f"{file.damage or 'There is no PIN yet.'} {HOW_TO_SET}"
            )
        right = secrets.compare_digest(_hashed(pin, stored.salt), stored.scrypt)
        if right or -early_s > FORGIVEN_AFTER_S:
            self._wrong_guesses = 0
        if not right:
            raise ApiError(ApiErrorCode.WRONG_PIN, "That is not the PIN.", retry_in_s=self._shut())
        if stored != self._pin:
            self._lapses_s = {}
            self._pin = stored

    def _shut(self) -> int:
        self._wrong_guesses += 1
        excess = self._wrong_guesses - FREE_GUESSES
        wait_s = min(1 << excess, LONGEST_WAIT_S) if excess > 0 else 0
        self._shut_until_s = self._clock.now() + wait_s
        return wait_s


def _file() -> StoredFile[HashedPin]:
    return StoredFile(state_dir() / "exhibit-pin.json", HashedPin)


def _digits(typed: str) -> str:
    """Return the PIN in ASCII digits. A Chinese keyboard may type full-width ones."""
    return unicodedata.normalize("NFKC", typed).strip()


def _hashed(pin: str, salt: str) -> str:
    return hashlib.scrypt(pin.encode(), salt=salt.encode(), n=2**14, r=8, p=1, dklen=32).hex()

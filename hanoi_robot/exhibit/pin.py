"""The staff's PIN: stored as a salted hash, rate-limited, and exchanged for a session token."""

import hashlib
import math
import re
import secrets
import threading
import unicodedata
from typing import Annotated, ClassVar

from pydantic import Field

from hanoi_robot.drivers.clock import Clock
from hanoi_robot.errors import FaultyPart, InputError, attributed_to
from hanoi_robot.files import state_dir
from hanoi_robot.json_store import StoredFile, StrictModel
from hanoi_robot.web.errors import ApiError, ApiErrorCode

FREE_GUESSES = 2
"""The third wrong PIN is the first to be followed by a wait."""
LONGEST_LOCKOUT_S = 60
"""Staff wait no longer than this after a child has had a go at the keypad."""
FORGIVEN_AFTER_S = 900
"""Wrong guesses are forgotten this long after the last lockout has ended."""
SESSION_S = 600
HOW_TO_SET = "Set one on the exhibit's computer with `hanoi-robot exhibit --set-pin`."


class HashedPin(StrictModel):
    """The content of the PIN file."""

    PRIVATE: ClassVar[bool] = True

    salt: str
    scrypt: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


def read_pin(typed: str) -> str:
    """Return the digits of a new PIN. Raise InputError if it is not 4 to 12 digits."""
    pin = _normalised(typed)
    if not re.fullmatch("[0-9]{4,12}", pin):
        raise InputError(
            "A PIN has 4 to 12 digits, since staff type it on a keypad. Run the command again."
        )
    return pin


def set_pin(typed: str) -> None:
    """Store a new PIN for every rig in the state folder. It ends the sessions of the old one."""
    pin = read_pin(typed)
    salt = secrets.token_hex(16)
    try:
        _pin_file().save(HashedPin(salt=salt, scrypt=_hashed(pin, salt)))
    except OSError as error:
        raise InputError(f"The PIN cannot be saved in {state_dir()}: {error}.") from None


def has_pin() -> bool:
    """Return whether a staff PIN is stored and readable."""
    return _pin_file().load() is not None


def require_pin() -> None:
    """Raise InputError if no staff PIN has been set, or if its file is damaged."""
    file = _pin_file()
    if file.load() is not None:
        return
    if file.damage:
        with attributed_to(FaultyPart.PIN):
            raise InputError(f"The staff's PIN cannot be used. {file.damage} {HOW_TO_SET}")
    raise InputError(f"A real arm must be started by staff, who need a PIN. {HOW_TO_SET}")


class StaffLogin:
    """Checks PINs and keeps the staff's sessions. All screens share one lockout."""

    def __init__(self, clock: Clock) -> None:
        """Start with no sessions and no wrong guesses. `clock` times sessions and lockouts."""
        self._clock = clock
        self._checking = threading.Lock()
        self._wrong_guesses = 0
        self._locked_until_s = -math.inf
        self._expiries_s: dict[str, float] = {}
        """When each session lapses, by its token."""
        self._session_pin: HashedPin | None = None
        """The PIN with which those sessions were opened."""

    def log_in(self, typed: str) -> str:
        """Return a new session's token for the right PIN, or raise ApiError.

        Hashing is slow by design, so do not call this on the event loop.
        """
        if not self._checking.acquire(blocking=False):
            raise ApiError(
                ApiErrorCode.SLOW_DOWN,
                "Another PIN is being checked. Try again in a second.",
                retry_in_s=1,
            )
        try:
            self._check_pin(_normalised(typed))
        finally:
            self._checking.release()
        token = secrets.token_urlsafe()
        now_s = self._clock.now()
        alive = {old: at_s for old, at_s in self._expiries_s.copy().items() if at_s > now_s}
        self._expiries_s = alive | {token: now_s + SESSION_S}
        return token

    def require_session(self, token: str, *, renew: bool) -> None:
        """Raise ApiError unless `token` is a live session's. With `renew`, extend that session."""
        now_s = self._clock.now()
        if self._expiries_s.get(token, -math.inf) <= now_s or self._pin_has_changed():
            raise ApiError(ApiErrorCode.NOT_STAFF, "Open a session with the staff's PIN first.")
        if renew:
            self._expiries_s[token] = now_s + SESSION_S

    def log_out(self, token: str) -> None:
        """End the session that has this token, if there is one."""
        self._expiries_s.pop(token, None)

    def _pin_has_changed(self) -> bool:
        """Return whether the stored PIN differs from the one that opened the sessions.

        A file that cannot be read counts as unchanged: it must not keep staff from stopping the
        arm.
        """
        file = _pin_file()
        return file.load() != self._session_pin and not file.damage

    def _check_pin(self, pin: str) -> None:
        """Raise ApiError if the PIN is wrong, none is set, or wrong guesses have locked staff out.

        The first use of a new PIN ends the sessions of the old one.
        """
        locked_s = self._locked_until_s - self._clock.now()
        if locked_s > 0:
            raise ApiError(
                ApiErrorCode.SLOW_DOWN,
                "Too many wrong PINs were entered. Wait, then try again.",
                retry_in_s=math.ceil(locked_s),
            )
        file = _pin_file()
        stored = file.load()
        if stored is None:
            problem = file.damage or "There is no PIN yet."
            raise ApiError(ApiErrorCode.NO_PIN, f"{problem} {HOW_TO_SET}")
        is_right = secrets.compare_digest(_hashed(pin, stored.salt), stored.scrypt)
        if is_right or -locked_s > FORGIVEN_AFTER_S:
            self._wrong_guesses = 0
        if not is_right:
            lockout_s = self._count_wrong_guess()
            raise ApiError(ApiErrorCode.WRONG_PIN, "That is not the PIN.", retry_in_s=lockout_s)
        if stored != self._session_pin:
            self._expiries_s = {}
            self._session_pin = stored

    def _count_wrong_guess(self) -> int:
        """Count a wrong PIN and start the lockout, which doubles each time. Return its seconds."""
        self._wrong_guesses += 1
        excess = self._wrong_guesses - FREE_GUESSES
        lockout_s: int = min(2**excess, LONGEST_LOCKOUT_S) if excess > 0 else 0
        self._locked_until_s = self._clock.now() + lockout_s
        return lockout_s


def _pin_file() -> StoredFile[HashedPin]:
    """Return the PIN's file, which all rigs in the state folder share."""
    return StoredFile(state_dir() / "exhibit-pin.json", HashedPin)


def _normalised(typed: str) -> str:
    """Return the PIN in ASCII digits. A Chinese keyboard may type full-width ones."""
    return unicodedata.normalize("NFKC", typed).strip()


def _hashed(pin: str, salt: str) -> str:
    """Return the scrypt hash of a PIN, in hexadecimal."""
    return hashlib.scrypt(pin.encode(), salt=salt.encode(), n=2**14, r=8, p=1, dklen=32).hex()

"""Homing after a crash, for a board that has gone on holding the arm.

A new session would cut the servos' power for a moment, and switch a magnet off. So the new process
joins the old session, and sends the rest of the very path that was cut short. The arm then parks.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hanoi_robot.control.belief import Belief
from hanoi_robot.control.belief_store import BeliefStore
from hanoi_robot.control.events import NoWayHome
from hanoi_robot.control.homing import HomingStrategy, WayHome
from hanoi_robot.control.path_record import PathLeg, PathRecord
from hanoi_robot.control.sequencer import Sequencer
from hanoi_robot.control.timeline import Timeline
from hanoi_robot.control.worker import Steps
from hanoi_robot.drivers.driver import Driver, Feedback, Frame, fault_error
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.drivers.serial.driver import SerialDriver
from hanoi_robot.drivers.serial.held_session import FRAME_NUMBERS, HeldSession
from hanoi_robot.errors import FaultCode, InputError
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Rig

_NEEDS_SUPPORT = (
    "The board is still holding the arm up, but cannot take it to rest. Support the arm before its "
    "servos are switched off, which --yes does without asking."
)


@dataclass(frozen=True, kw_only=True)
class RestOfPath(WayHome):
    """A start from the frame that a board executed last. `frames` are the rest of its path."""

    driver: SerialDriver
    held: HeldSession
    executed: int
    """The number of the frame that it starts from."""
    legs: Sequence[PathLeg]
    """From the one with that frame, to the one with the last frame that the board has."""
    belief: Belief
    """What the journal said when the way was found. It holds for nothing else."""

    @property
    def unfinished_moves(self) -> set[Move]:
        """The move whose disk is handled on the way, if there is one."""
        return {leg.move for leg in self.legs if leg.move and leg.last > self.executed}

    def starts_parked(self, motion: Choreographer) -> bool:
        """Return False, since the arm has a path to finish wherever it stands."""
        return False

    def start(self, driver: Driver) -> None:
        """Join the board's session. No pulse, power pin or switch changes."""
        self.driver.rejoin(self.held)

    def timeline(self, on_frame: Callable[[Frame], None]) -> Timeline:
        """Return a timeline with the rest of the path, of which the board has some already."""
        timeline = super().timeline(on_frame)
        timeline.add(self.frames)
        timeline.count_as_sent(self.held.queued)
        return timeline

    def follow(self, sequencer: Sequencer, read: Callable[[], Feedback | None]) -> Steps[None]:
        """See the path through, journal where that leaves the disks, and park."""
        sequencer.stance = self.legs[-1].end
        yield from sequencer.wait_until_played()
        arrangement = self.legs[-1].arrangement
        sequencer.store.record("finished the path", arrangement=arrangement, in_doubt=None)
        try:
            yield from sequencer.park()
        except InputError as refusal:
            sequencer.events.append(NoWayHome(refusal))
            yield  # The controller latches a fault.


class BoardTakeover(HomingStrategy):
    """For a board on a serial port. Unless it still holds the arm, a person lays that at rest."""

    def __init__(self, driver: SerialDriver, store: BeliefStore, record: PathRecord) -> None:
        self._driver = driver
        self._store = store
        self._record = record
        self._found: RestOfPath | None = None

    def _way(self, belief: Belief) -> RestOfPath | None:
        """Return the way that was found, unless the journal has changed since."""
        if self._found is None:
            return None
        then = self._found.belief
        return self._found if then == replace(belief, goal=then.goal, rule=then.rule) else None

    def survey(self, motion: Choreographer) -> None:
        """Ask the board whether it holds the arm, and look for the rest of its path.

        If it holds the arm although the journal has that off or parked, correct the journal.
        """
        belief = self._store.belief
        was_offered = self._way(belief) is not None
        self._found = None
        held = self._driver.held_session()
        if held and belief.powered and not belief.parked:
            self._found = self._find_way(motion, held)
        elif held:
            rest = motion.frame(motion.rest)
            parked = belief.parked and _holds_between(motion.rig, held, rest, rest)
            self._store.record("found the servos on", parked=parked, powered=True)
            self.blocked = not parked
        if was_offered and self._found is None:
            self.blocked = True
        self.warning = None
        if held and self._found is None and not self._store.belief.parked:
            cause = f"{held.fault.message} " if held.fault and not held.can_go_on else ""
            self.warning = f"{cause}{_NEEDS_SUPPORT}"

    def plan_blind_start(self, motion: Choreographer) -> WayHome:
        """Return the rest of the path, or else a start at rest. Raise if the path has been lost."""
        if way := self._way(self._store.belief):
            self._record.begin(way.legs, way.executed)
            return way
        if self.blocked:
            why = self.warning or "Its board no longer holds it."
            raise fault_error(FaultCode.STOPPED, f"The arm cannot park. {why}")
        self._record.begin()
        return super().plan_blind_start(motion)

    def note_path(self, sequencer: Sequencer) -> None:
        """Keep the path in the record, if the board would go on holding the arm after a crash."""
        if self._driver.outlasts_host:
            self._record.note(sequencer)

    def require_parks_itself(self) -> None:
        """Raise RefusedError unless the board holds the arm on a path that is known."""
        if not self._way(self._store.belief):
            super().require_parks_itself()

    def can_start(self, belief: Belief) -> bool:
        """Return whether the arm is parked, or can go on from where its board holds it."""
        return belief.parked or self._way(belief) is not None

    def takes_over_held_arm(self, belief: Belief) -> bool:
        """Return whether the board holds the arm on a path that is known."""
        return self._way(belief) is not None

    def lasting_doubt(self, belief: Belief) -> str | None:
        """Return None if there is a path to finish, since that settles where each disk is."""
        return None if self._way(belief) else belief.doubt

    def may_park_from(self, stated: Arrangement) -> bool:
        """Return False if somebody has the disks elsewhere than the path expects them.

        They have then moved a disk by hand, perhaps out of the jaws, so the path may not be clear.
        """
        way = self._way(self._store.belief)
        return way is None or (not way.unfinished_moves and stated == way.legs[-1].arrangement)

    def takeover_question(self) -> tuple[str, str] | None:
        """Return what to ask before the arm goes on, since only a person can see that it may."""
        way = self._way(self._store.belief)
        if way is None:
            return None
        moves = [f"take disk {move.disk} to {move.target}" for move in way.unfinished_moves]
        return (
            "The board is still holding the arm where it stopped. It will "
            f"{', then '.join([*moves, 'park'])}. If the arm has sunk or a disk has been moved, "
            "answer no, and you will be asked to take the arm instead.",
            "Is the arm as it stopped, and is everybody clear?",
        )

    def end_session(self) -> None:
        """Forget the way that was taken, and the path of the session that ends."""
        super().end_session()
        self._found = None
        self._record.begin()

    def _find_way(self, motion: Choreographer, held: HeldSession) -> RestOfPath | None:
        """Return the rest of the path, if the board, the record and the journal all agree on it."""
        belief = self._store.belief
        stored = self._record.read()
        if not (belief.known and held.can_go_on and stored):
            return None
        executed = stored[0].first + (held.status.executed - stored[0].first) % FRAME_NUMBERS
        received = executed + held.queued
        if received > stored[-1].last:
            return None
        legs = [leg for leg in stored if leg.last >= executed and leg.first <= received]
        first, *frames = [frame for leg in legs for frame in leg.frames][executed - legs[0].first :]
        way = RestOfPath(
            first,
            frames,
            driver=self._driver,
            held=held,
            executed=executed,
            legs=legs,
            belief=belief,
        )
        is_sound = _fits_board(motion.rig, way) and _fits_journal(way) and _can_park(motion, way)
        return way if is_sound else None


def _holds_between(rig: Rig, held: HeldSession, one: Frame, other: Frame) -> bool:
    """Return whether each servo's width lies between those of two frames. Switches do not count."""
    pulses = PulseMap(rig)
    switches = {switch.place for switch in pulses.switches}
    ends_us = zip(pulses.point(one).pulses_us, pulses.point(other).pulses_us, strict=True)
    return all(
        place in switches or min(ends) <= held.pulses_us[place] <= max(ends)
        for place, ends in enumerate(ends_us)
    )


def _fits_board(rig: Rig, way: RestOfPath) -> bool:
    """Return whether the board's widths are on the path. Another session's or rig's are not."""
    following = way.frames[0] if way.frames else way.first
    return _holds_between(rig, way.held, way.first, following)


def _fits_journal(way: RestOfPath) -> bool:
    """Return whether the path makes no move but the one in doubt, among the disks as believed."""
    belief = way.belief
    possible = [belief.arrangement]
    if belief.in_doubt:
        possible.append(belief.arrangement.after(belief.in_doubt))
    return way.legs[-1].arrangement in possible and way.unfinished_moves <= {belief.in_doubt}


def _can_park(motion: Choreographer, way: RestOfPath) -> bool:
    """Return whether the arm can stand at the path's end, and has a clear way on to rest."""
    end = way.legs[-1]
    if not end.frames[-1].at_rest:
        return False
    try:
        parking = motion.park(end.end, end.arrangement)
    except InputError:
        return False
    pulses = PulseMap(motion.rig)
    standing = pulses.point(end.frames[-1])
    setting_off = pulses.point(parking.frames[0])
    return pulses.objection(setting_off.pulses_us, standing.pulses_us) is None

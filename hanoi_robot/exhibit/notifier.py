"""Delivers alerts and heartbeats. Each address has its own thread, so none holds up another."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from hanoi_robot.exhibit import alert_senders
from hanoi_robot.exhibit.alert_schedule import Alert, AlertSchedule, StaffNeed, WarningSchedule
from hanoi_robot.exhibit.opening_hours import Calendar
from hanoi_robot.exhibit.periodic import repeating
from hanoi_robot.exhibit.schemas import ResponseModel, StaffWarning
from hanoi_robot.exhibit.settings import Settings

POLL_S = 0.25
FLUSH_S = 2.0
"""When polling ends, the last alerts get this long to go out."""
HEARTBEAT_S = 60.0
FIRST_RETRY_S = 30.0
RAREST_RETRY_S = 900.0
KEPT_ALERTS = 10
DeliveryOutcome = Literal["sent", "failed", "off"]
log = logging.getLogger(__name__)


class AlertTestResult(ResponseModel):
    """What became of a test alert and a test heartbeat."""

    alerts: DeliveryOutcome
    """`sent` only if every address took the message."""
    failed_addresses: list[int]
    """The places in `alert_urls`, counted from 1, of those that did not."""
    heartbeat: DeliveryOutcome


def _deliver(send: Callable[[], bool]) -> Future[bool]:
    """Call `send` on a new thread, and return a future for whether it succeeded.

    Unlike an executor's, the thread does not keep the process from ending if it hangs.
    """
    sent: Future[bool] = Future()
    threading.Thread(target=lambda: sent.set_result(send()), name="alert", daemon=True).start()
    return sent


@dataclass
class _Outbox:
    """One address's alerts, sent in order. The newest few are kept until it accepts them."""

    url: str
    delivery: Future[bool] | None = None
    _waiting: deque[Alert] = field(default_factory=lambda: deque(maxlen=KEPT_ALERTS))
    _retry_at_s: float = 0.0
    _retry_gap_s: float = FIRST_RETRY_S

    def poll(self, new_alerts: list[Alert], now_s: float, address_number: int) -> None:
        """Queue any new alerts, and start a delivery if one is due. Failures back off."""
        if new_alerts:
            self._waiting.extend(new_alerts)
            self._retry_at_s = 0.0
        if self.delivery and self.delivery.done():
            if self.delivery.result():
                self._retry_gap_s = FIRST_RETRY_S
            else:
                self._back_off(now_s, address_number)
            self.delivery = None
        if self._waiting and not self.delivery and now_s >= self._retry_at_s:
            self.delivery = _deliver(self._send_all)

    def _back_off(self, now_s: float, address_number: int) -> None:
        """Schedule a retry after a failed delivery, and double the gap. Log the first failure."""
        if self._retry_gap_s == FIRST_RETRY_S:
            log.warning("alert address %d cannot be reached; trying again later", address_number)
        self._retry_at_s = now_s + self._retry_gap_s
        self._retry_gap_s = min(2 * self._retry_gap_s, RAREST_RETRY_S)

    def _send_all(self) -> bool:
        """Send the waiting alerts, oldest first. Return False as soon as one fails."""
        while self._waiting:
            alert = self._waiting[0]
            if not alert_senders.send_alert(self.url, alert):
                return False
            if self._waiting[0] is alert:  # Newer ones may have pushed it out.
                self._waiting.popleft()
        return True


@dataclass
class Notifier:
    """Remembers what staff were told, and what is undelivered. One thread at a time uses it.

    The standby passes its notifier on to the show, which can then say that the trouble is over.
    """

    calendar: Calendar
    _schedule: AlertSchedule = field(default_factory=AlertSchedule)
    _warnings: WarningSchedule = field(default_factory=WarningSchedule)
    _outboxes: dict[str, _Outbox] = field(default_factory=dict)
    _heartbeat: Future[bool] | None = None
    _heartbeat_url: str = ""
    _heartbeat_due_s: float = 0.0
    _heartbeat_failing: bool = False

    def report(self, needs: Iterable[StaffNeed | None], settings: Settings, now_s: float) -> None:
        """Take what staff were needed for since the last call, and send any alerts that are due."""
        due = [self._schedule.update(need, now_s) for need in needs]
        self._announce(due, settings, now_s)

    def warn(self, warnings: Iterable[StaffWarning], settings: Settings, now_s: float) -> None:
        """Take the warnings that hold now, and send any alerts that are due."""
        due = [self._warnings.update(each.key, each.message, now_s) for each in warnings]
        if any(due):
            self._announce(due, settings, now_s)

    def _announce(self, due: Iterable[Alert | None], settings: Settings, now_s: float) -> None:
        """Log and send alerts. Each body gets the time, since it may be delivered much later."""
        alerts = []
        for alert in filter(None, due):
            log.info("%s", alert.title)
            body = f"{alert.body} ({self.calendar.now():%Y-%m-%d %H:%M})"
            alerts.append(alert._replace(body=body))
        self.send(alerts, settings, now_s)

    def send(self, alerts: list[Alert], settings: Settings, now_s: float) -> None:
        """Start sending `alerts` to every address, and retry earlier ones. This does not block."""
        self._outboxes = {
            url: self._outboxes.get(url) or _Outbox(url) for url in settings.alert_urls
        }
        for number, outbox in enumerate(self._outboxes.values(), start=1):
            outbox.poll([_with_exhibit_name(alert, settings) for alert in alerts], now_s, number)

    def send_heartbeat(self, url: str, now_s: float) -> None:
        """Start fetching `url` if it is new or `HEARTBEAT_S` has passed. This does not block."""
        if self._heartbeat and self._heartbeat.done():
            if not (self._heartbeat.result() or self._heartbeat_failing):
                log.warning("the heartbeat's address cannot be reached")
            self._heartbeat_failing = not self._heartbeat.result()
            self._heartbeat = None
        is_due = url != self._heartbeat_url or now_s >= self._heartbeat_due_s
        if url and is_due and not self._heartbeat:
            self._heartbeat_url = url
            self._heartbeat_due_s = now_s + HEARTBEAT_S
            self._heartbeat = _deliver(partial(alert_senders.send_heartbeat, url))

    def flush(self, timeout_s: float) -> None:
        """Wait at most `timeout_s` for the deliveries that are under way."""
        deliveries = [self._heartbeat, *(outbox.delivery for outbox in self._outboxes.values())]
        wait([delivery for delivery in deliveries if delivery], timeout_s)

    @contextmanager
    def polling(self, poll: Callable[[], None]) -> Iterator[None]:
        """Call `poll` on a thread until the block ends, and then let the last alerts go out."""
        try:
            with repeating(poll, POLL_S, threading.Event()):
                yield
        finally:
            self.flush(FLUSH_S)


def try_addresses(settings: Settings) -> AlertTestResult:
    """Send a test alert to every address and one heartbeat, and return what became of them."""
    test = Alert("A test", "Alerts from the exhibit reach this address.", is_good_news=True)
    test = _with_exhibit_name(test, settings)
    alerts = [_deliver(partial(alert_senders.send_alert, url, test)) for url in settings.alert_urls]
    send_heartbeat = partial(alert_senders.send_heartbeat, settings.heartbeat_url)
    heartbeats = [_deliver(send_heartbeat)] if settings.heartbeat_url else []
    wait(alerts + heartbeats, alert_senders.TIMEOUT_S)
    alerts_sent = [_has_succeeded(delivery) for delivery in alerts]
    return AlertTestResult(
        alerts=_outcome(alerts_sent),
        failed_addresses=[number for number, sent in enumerate(alerts_sent, start=1) if not sent],
        heartbeat=_outcome([_has_succeeded(delivery) for delivery in heartbeats]),
    )


def _with_exhibit_name(alert: Alert, settings: Settings) -> Alert:
    """Return the alert with the exhibit's title in front of its own."""
    name = " ".join(settings.title.split()) or "Tower of Hanoi"
    return alert._replace(title=f"{name}: {alert.title}")


def _has_succeeded(delivery: Future[bool]) -> bool:
    """Return whether a delivery is over, and was accepted."""
    return delivery.done() and delivery.result()


def _outcome(successes: list[bool]) -> DeliveryOutcome:
    """Return `sent` if every delivery has succeeded, `off` if there were none, or else `failed`."""
    if not successes:
        return "off"
    return "sent" if all(successes) else "failed"

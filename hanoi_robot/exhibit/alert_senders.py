"""Sends one alert or heartbeat to one address, and blocks. No message quotes the secret address."""

from collections.abc import Iterable

from hanoi_robot import extras
from hanoi_robot.exhibit.alert_schedule import Alert
from hanoi_robot.web.errors import ApiError, ApiErrorCode

TIMEOUT_S = 8.0


def check_addresses(urls: Iterable[str], *, known: Iterable[str] = ()) -> None:
    """Raise ApiError unless apprise can use each address that is not `known`. Nothing is sent."""
    for number, url in enumerate(urls, start=1):
        if url in known:
            continue
        if problem := extras.ALERTS.problem:
            raise _refusal(f"{problem} {extras.ALERTS.remedy}", "needs_alerts", number)
        from apprise import Apprise

        try:
            usable = Apprise.instantiate(url) is not None
        except Exception:  # Each service has a parser of its own.
            usable = False
        if not usable:
            raise _refusal(
                f"Address {number} is not one that apprise knows. Write it as ntfys://HOST/TOPIC "
                "or mailtos://USER:PASSWORD@HOST, for example.",
                "unknown_address",
                number,
            )


def _refusal(message: str, reason: str, number: int) -> ApiError:
    """Return the error for the alert address that has this place in the list, counted from 1."""
    details = {"number": number}
    return ApiError(
        ApiErrorCode.BAD_REQUEST, message, field="alert_urls", reason=reason, details=details
    )


def send_alert(url: str, alert: Alert) -> bool:
    """Send an alert to an apprise address. Return whether it was accepted, and never raise."""
    try:
        from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType

        # Send on this thread. A worker of apprise's own that hangs would keep the process alive.
        asset = AppriseAsset(async_mode=False, service_timeout=0)
        service = Apprise.instantiate(url, asset)
        kind = NotifyType.SUCCESS if alert.is_good_news else NotifyType.FAILURE
        return service is not None and bool(
            Apprise(service, asset).notify(alert.body, alert.title, kind, NotifyFormat.TEXT)
        )
    except Exception:
        return False


def send_heartbeat(url: str) -> bool:
    """Fetch the heartbeat address. Return whether that succeeded, and never raise."""
    from urllib.request import Request, urlopen

    try:
        with urlopen(Request(url, headers={"User-Agent": "hanoi-robot"}), timeout=TIMEOUT_S):
            return True
    except Exception:
        return False

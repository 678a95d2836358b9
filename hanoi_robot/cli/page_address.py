"""Where the workshop's page listens, and how the terminal leads a person to it."""

import re
import sys
import threading
import webbrowser
from urllib.parse import urlsplit

from hanoi_robot.cli.browser import has_screen
from hanoi_robot.cli.dialogue import say
from hanoi_robot.web.server import LOOPBACK, parse_address
from hanoi_robot.workshop.page.phone import qr_text
from hanoi_robot.workshop.page.server import PageAddresses


def listening_address(listen: str | None) -> tuple[str, int]:
    """Return the host and the port for `--listen`. Without a port, any free one is used."""
    if listen is None:
        return LOOPBACK, 0
    is_host_alone = re.fullmatch(r"\[.*\]|[\w.-]*[^\d:/][\w.-]*", listen)
    return parse_address(f"{listen}:0" if is_host_alone else listen)


def announce_page(lead: str, addresses: PageAddresses, *, with_code: bool = False) -> None:
    """Print the page's address after `lead`, and open it if this computer has a screen.

    `with_code` adds a QR code for a phone.
    """
    print(f"{lead} {addresses.here}", flush=True)
    if has_screen():
        threading.Thread(target=webbrowser.open, args=(addresses.here,), daemon=True).start()
    if with_code:
        address = next(iter(addresses.for_phones), addresses.here)
        print(qr_text(address), file=sys.stderr, flush=True)
    for address in addresses.for_phones:
        say(f"On a phone: {address}")
    if addresses.for_phones:
        say("Whoever has the whole address can move the arm, so use a network that you trust.")
    else:
        tunnel = "{0}:127.0.0.1:{0}".format(urlsplit(addresses.here).port)
        say(
            "Only this computer can open it. On another, first run "
            f"`ssh -L {tunnel} USER@THIS-COMPUTER`."
        )

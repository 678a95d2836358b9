"""How a phone finds the page: this computer's addresses on its networks, and their QR codes."""

import io
import socket
from ipaddress import ip_address

import ifaddr
import segno


def phone_addresses(listener: socket.socket) -> list[str]:
    """Return the URLs, with no path, at which other devices reach a socket, the likeliest first."""
    host, port = listener.getsockname()[:2]
    hosts = [ip_address(host)]
    if hosts[0].is_unspecified:
        found = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips)
        hosts = [ip_address(each if isinstance(each, str) else each[0]) for each in found]
    usable = [
        each
        for each in hosts
        if each.version == ip_address(host).version and not (each.is_loopback or each.is_link_local)
    ]
    # A home's router gives out 192.168 addresses. Others are as often a container's or a VPN's.
    usable.sort(key=lambda each: not str(each).startswith("192.168."))
    names = (f"[{each}]" if each.version == 6 else each for each in usable)
    return [f"http://{name}:{port}" for name in names]


def qr_data_url(address: str) -> str:
    """Return an address's QR code as a picture for the page."""
    return segno.make_qr(address).svg_data_uri(light="white")


def qr_text(address: str) -> str:
    """Return an address's QR code in block characters, for a dark terminal."""
    text = io.StringIO()
    segno.make_qr(address).terminal(text, compact=True)
    return text.getvalue()

"""The address by which other machines reach this server, for links that are given out."""

import socket
from ipaddress import ip_address
from pathlib import Path

from approxlab.api.config import Config

EVERYWHERE = {"0.0.0.0": socket.AF_INET, "::": socket.AF_INET6}
CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))


def url_of(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def outside_url(config: Config, port: int) -> str | None:
    """None if it listens on one address only, or cannot know."""
    if config.public_link:
        return config.public_link
    # A container's own address and port mean nothing outside it.
    if config.host not in EVERYWHERE or any(mark.exists() for mark in CONTAINER_MARKS):
        return None
    hosts = config.hosts or _addresses(EVERYWHERE[config.host])
    return url_of(hosts[0], port) if hosts else None


def _addresses(family: socket.AddressFamily) -> list[str]:
    """Read afresh each time, as a laptop moves between networks."""
    import psutil  # not at the top, where it would delay every start

    working = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        ip_address(each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in working and each.family == family
    ]
    return [str(each) for each in found if not (each.is_loopback or each.is_link_local)]

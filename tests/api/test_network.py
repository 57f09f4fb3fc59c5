"""The address that links for other machines carry."""

import socket
from urllib.parse import urlsplit

import pytest

from approxlab.api import network
from approxlab.api.config import Config, is_loopback


@pytest.fixture(autouse=True)
def mark(monkeypatch, tmp_path):
    """The file that says this is a container, wherever the tests themselves run."""
    monkeypatch.setattr(network, "CONTAINER_MARKS", [tmp_path / "container"])
    return tmp_path / "container"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, None),
        ({"public_url": "https://school.example/lab"}, "https://school.example/lab/"),
        ({"host": "::", "allowed_hosts": " lab.example,other"}, "http://lab.example:81/"),
    ],
)
def test_the_address_follows_the_settings(settings, expected):
    assert network.outside_url(Config(**settings), 81) == expected


def test_a_server_on_every_address_gives_its_machines_own_but_not_a_containers(mark):
    config = Config(host="0.0.0.0")
    if (url := network.outside_url(config, 81)) is None:
        pytest.skip("This machine is on no network.")
    host = urlsplit(url).hostname
    with socket.socket() as own:
        own.bind((host, 0))  # which fails for another machine's
    assert not is_loopback(host)
    mark.touch()
    assert network.outside_url(config, 81) is None

"""Behind nginx, with TLS and a path prefix."""

import json
import re
import ssl

import httpx
import pytest
from websockets.sync.client import connect

from tests.proxy import behind_nginx
from tests.tables import as_csv, beams

pytestmark = pytest.mark.runners


def test_a_student_joins_trains_and_watches_through_the_proxy(tmp_path):
    with behind_nginx(tmp_path, "owners-token") as server:
        assert server.link == f"{server.public}#token=YOUR_TOKEN"
        trust = ssl.create_default_context(cafile=server.certificate)
        origin = server.public.removesuffix("/lab/")
        join = server.bearer("owners-token").call("GET", "/classroom")["join_token"]
        options = {"verify": trust, "trust_env": False, "headers": {"origin": origin}}
        with httpx.Client(base_url=server.public, timeout=60, **options) as browser:
            assert browser.get("api/v1/sessions").status_code == 401
            assert browser.get("docs").status_code == 401
            bearer = {"authorization": f"Bearer {join}"}
            joined = browser.post("api/v1/workspaces", json={"name": "Ada"}, headers=bearer)
            cookie, *attributes = joined.headers["set-cookie"].split("; ")
            assert {"Secure", "HttpOnly", "Path=/lab"} <= set(attributes)
            large = as_csv(beams(100)) + b"\n" * 1_100_000  # over nginx's own limit
            assert browser.post("api/v1/datasets", content=large).json()["rows"] == 100
            id = browser.post("api/v1/sessions", json={"stop": {"epochs": 3}}).json()["id"]
            address = f"{server.public}api/v1/sessions/{id}/stream".replace("https", "wss")
            headers = {"cookie": cookie, "origin": origin}
            with connect(address, ssl=trust, additional_headers=headers, proxy=None) as socket:
                assert json.loads(socket.recv(30))["first_epoch"] == 0
            foreign = browser.post("api/v1/sessions", headers={"origin": "https://example.com"})
            assert foreign.status_code == 403
            needed = re.findall(r"""["'](/[^"']+\.\w+)["']""", browser.get("docs").text)
            assert "/lab/openapi.json" in needed
            for path in needed:
                assert path.startswith("/lab/")
                assert browser.get(origin + path).status_code == 200, path
        for path in ("/lab/api/v1/sessions", "/api/v1/sessions", "/lab/docs"):
            assert server.api.get(server.url + path).status_code == 401
        assert server.api.get(f"{server.url}/lab/js/main.js").status_code == 200
    log = (tmp_path / "access.log").read_text()
    assert id in log
    assert join not in log
    assert joined.json()["token"] not in log

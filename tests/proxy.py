"""A classroom server behind a real nginx, set up as docs/deployment.md says."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.server import Server, eventually

MANUAL = Path(__file__).parents[1] / "docs" / "deployment.md"
NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def behind_nginx(folder, token):
    """Gives the server, with `public`, the address of its dashboard, and its `certificate`."""
    port, site = _free_port(), folder / "school.example"
    public, own_port = f"https://localhost:{port}/lab/", _free_port()
    making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1"
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    files = ["-keyout", f"{site}.key", "-out", f"{site}.crt"]
    subprocess.run([*making.split(), *names, *files], check=True, capture_output=True)
    block = (
        re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
        .replace("listen 443", f"listen 127.0.0.1:{port}")
        .replace("/etc/ssl", str(folder))
        .replace(":8000", f":{own_port}")
    )
    paths = "".join(f"{name}_temp_path {folder}/{name}; " for name in TEMPORARY)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}} "
        f"http {{ access_log {folder}/access.log; {paths} {block} }}"
    )
    server = Server(folder / "data", "--classroom", "--token", token, "--public-url", public)
    server.port, server.public, server.certificate = own_port, public, f"{site}.crt"
    command = [NGINX, "-c", folder / "nginx.conf", "-e", folder / "error.log"]
    with server, subprocess.Popen(command) as nginx:
        try:
            eventually(lambda: _listens(port))
            yield server
        finally:
            nginx.terminate()

"""Installed copies of the package serve the whole dashboard, away from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import urljoin

import pytest

from tests.server import Server

ROOT = Path(__file__).parents[1]
UV = os.environ.get("UV") or shutil.which("uv")
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
DEVELOPMENT = ("node_modules", ".*", "package*.json", "biome.json", "tsconfig.json", "stamp")

COMMENT = re.compile(r"^\s*/\*.*?\*/", re.DOTALL | re.MULTILINE)
IMPORT = re.compile(
    r"""(?:^(?:import|export)\b[^;"'=]*?\bfrom\s*|^import\s*|(?:\bawait|=>)\s+import\()"""
    r"""["']([^"']+)["']""",
    re.MULTILINE,
)
LOADED = re.compile(r"""<(?:link|script|img)\b[^>]*\b(?:href|src)="([^"]+)""")
IN_STYLE = re.compile(r"""(?:url\(["']?|@import\s+["'])(?!["']?(?:data:|#))([^"')]+)""")

pytestmark = pytest.mark.skipif(not UV, reason="These tests install with uv")


def run(*command, cwd=ROOT):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """The locked versions, which uv's cache already holds."""
    path = tmp_path_factory.mktemp("locked") / "locked.txt"
    only = ("--no-default-groups", "--no-emit-project", "--no-hashes")
    run(UV, "export", "--frozen", *only, "--output-file", path)
    return path


@pytest.fixture
def python(tmp_path):
    """The interpreter of an empty environment."""
    run(UV, "venv", "--no-project", "--python", sys.executable, tmp_path / "env")
    return Path(shutil.which("python", path=tmp_path / "env" / SCRIPTS))


def lend_bytecode(python):
    """Compiling the libraries again would take longer than all the rest.

    Python checks each file against its source, and ignores those that have none.
    """
    own = Path(sysconfig.get_path("purelib"))
    other = python.parents[1] / own.relative_to(sys.prefix)
    for folder in list(other.rglob("")):
        if (compiled := own / folder.relative_to(other) / "__pycache__").is_dir():
            shutil.copytree(compiled, folder / "__pycache__", dirs_exist_ok=True)


def test_a_wheel_built_from_the_sdist(tmp_path, python, locked):
    run(UV, "build", "--python", python, "--out-dir", tmp_path / "dist")
    (sdist,), (wheel,) = tmp_path.glob("dist/*.tar.gz"), tmp_path.glob("dist/*.whl")
    with tarfile.open(sdist) as archive:
        assert [name for name in archive.getnames() if "node_modules" in name] == []
    run(UV, "pip", "install", "--python", python, "--constraints", locked, wheel, cwd=tmp_path)
    lend_bytecode(python)
    check_installation(python, tmp_path)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="This is not a git checkout")
def test_pip_install_from_git(tmp_path, python, locked):
    # uv links the libraries from its cache, where pip would download and compile them.
    run(UV, "pip", "install", "--python", python, "--requirements", locked, "pip", cwd=tmp_path)
    lend_bytecode(python)
    head = run("git", "rev-parse", "HEAD").strip()
    run(python, "-m", "pip", "install", f"git+{ROOT.as_uri()}@{head}", cwd=tmp_path)
    check_installation(python, tmp_path)


def check_installation(python, folder):
    where = run(python, "-c", "import approxlab; print(approxlab.__file__)", cwd=folder)
    package = Path(where.strip()).parent
    assert package.resolve().is_relative_to(folder.resolve())
    assert [p for p in package.rglob("*") if any(fnmatch(p.name, d) for d in DEVELOPMENT)] == []
    for library in ("three", "uplot", "@msgpack/msgpack"):
        assert (package / "static" / "vendor" / library / "LICENSE").is_file()

    with Server(folder / "data", command=str(python.with_name("approxlab"))) as server:
        loaded = load_dashboard(server)
        # These are reached only through other modules, so they show that imports were followed.
        assert {"three.core.js", "uPlot.esm.js", "Decoder.mjs", "surface.js"} <= loaded
        assert server.api.get(f"{server.url}/docs").status_code == 200
        assert server.call("GET", "/lessons/adaline")["steps"]
        _, session = server.train(stop={"epochs": 20})
        assert (session["state"], session["epoch"]) == ("finished", 20)
    assert server.log.read_text() == ""


def load_dashboard(server):
    """Fetch the page and all that it loads, as a browser would. Returns the files' names."""
    home = f"{server.url}/"
    page = server.api.get(home).raise_for_status().text
    import_map = re.search(r'<script type="importmap">(.*?)</script>', page, re.DOTALL)[1]
    bare = {name: urljoin(home, to) for name, to in json.loads(import_map)["imports"].items()}
    waiting, seen = {urljoin(home, address) for address in LOADED.findall(page)}, set()
    while waiting:
        url = waiting.pop()
        seen.add(url)
        assert url.startswith(home), f"{url} is an outside request"
        response = server.api.get(url)
        assert response.status_code == 200, url
        named = []
        if url.endswith((".js", ".mjs")):
            assert response.headers["content-type"].startswith("text/javascript"), url
            named = IMPORT.findall(COMMENT.sub("", response.text))
        elif url.endswith(".css"):
            named = IN_STYLE.findall(response.text)
        waiting |= {bare.get(name) or urljoin(url, name) for name in named} - seen
    return {url.rpartition("/")[2] for url in seen}

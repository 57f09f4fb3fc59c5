"""Copying a data folder while its server goes on running."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from approxlab.runtime.store import DATABASE, TABLES
from approxlab.schema import Refused


def back_up(source: Path, target: Path) -> None:
    """The target appears whole or not at all, and is a data folder itself."""
    if not (source / DATABASE).exists():
        raise Refused(f"{source} is not an ApproxLab data folder.")
    if target.exists():
        raise Refused(f"{target} exists already. Name a new folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent) as scratch:
        (draft := Path(scratch, "draft")).mkdir(mode=0o700)
        (draft / TABLES).mkdir()
        try:
            names = _copy_database(source / DATABASE, draft / DATABASE)
            for name in names:
                shutil.copyfile(source / TABLES / name, draft / TABLES / name)
        except sqlite3.Error as error:
            raise Refused(f"Cannot copy the database: {error}.") from None
        except FileNotFoundError:
            raise Refused("A dataset was deleted during the backup. Run it again.") from None
        draft.rename(target)


def _copy_database(source: Path, target: Path) -> list[str]:
    """As it was at one instant. Returns the names of the files that it refers to."""
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)
        rows = copy.execute("SELECT id, listed FROM items WHERE kind = 'datasets'")
        return [f"{id}.{'upload' if listed else 'table'}" for id, listed in rows]

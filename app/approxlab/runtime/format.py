"""The store's tables. docs/architecture.md describes them."""

FORMAT = 1
OWNER = "owner"  # the id of the workspace that every server has

ITEM = "id TEXT PRIMARY KEY REFERENCES items ON DELETE CASCADE"
SESSION = "session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE"
TABLES = f"""
CREATE TABLE identity (id TEXT NOT NULL);
INSERT INTO identity VALUES (lower(hex(randomblob(4))));
CREATE TABLE workspaces (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, created TEXT NOT NULL, bytes INTEGER NOT NULL
);
INSERT INTO workspaces VALUES ('{OWNER}', 'Owner', strftime('%Y-%m-%dT%H:%M:%S+00:00'), 0);
CREATE TABLE items (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, workspace TEXT NOT NULL REFERENCES workspaces,
    listed INTEGER NOT NULL, uses TEXT REFERENCES items, bytes INTEGER NOT NULL
);
CREATE INDEX items_by_kind ON items (kind, listed);
CREATE INDEX items_by_workspace ON items (workspace, kind, listed);
CREATE INDEX items_by_use ON items (uses);
CREATE TABLE links (
    token TEXT PRIMARY KEY, workspace TEXT UNIQUE REFERENCES workspaces ON DELETE CASCADE,
    session TEXT UNIQUE REFERENCES sessions ON DELETE CASCADE
);
CREATE TABLE sessions ({ITEM}, created TEXT NOT NULL, setup BLOB NOT NULL, x BLOB, y BLOB);
CREATE TABLE heads (
    {SESSION} PRIMARY KEY, run INTEGER NOT NULL, stop_reason TEXT, epoch_seconds REAL NOT NULL,
    start BLOB NOT NULL, snapshot BLOB NOT NULL
);
CREATE TABLE changes (
    {SESSION}, position INTEGER, epoch INTEGER NOT NULL, patch BLOB NOT NULL,
    controls BLOB NOT NULL, PRIMARY KEY (session, position)
);
CREATE TABLE history (
    {SESSION}, first INTEGER NOT NULL, last INTEGER, errors BLOB NOT NULL,
    PRIMARY KEY (session, last)
);
CREATE TABLE checkpoints (
    {SESSION}, epoch INTEGER, seconds REAL NOT NULL, snapshot BLOB NOT NULL,
    PRIMARY KEY (session, epoch)
);
CREATE TABLE studies ({ITEM}, created TEXT NOT NULL, request BLOB NOT NULL, outcome BLOB);
CREATE TABLE study_parts (
    study TEXT NOT NULL REFERENCES studies ON DELETE CASCADE, position INTEGER,
    content BLOB NOT NULL, PRIMARY KEY (study, position)
);
CREATE TABLE models ({ITEM}, summary BLOB NOT NULL, file BLOB NOT NULL);
CREATE TABLE datasets ({ITEM}, summary BLOB NOT NULL, resource BLOB NOT NULL);
CREATE TABLE lessons ({ITEM}, lesson BLOB NOT NULL, source BLOB NOT NULL);
CREATE TABLE handins ({ITEM}, lesson TEXT NOT NULL, resource BLOB NOT NULL);
"""

# For each table: the column that names a row's item, and the columns that take up room.
SIZES = {
    "sessions": ("id", "setup", "x", "y"),
    "heads": ("session", "start", "snapshot"),
    "changes": ("session", "patch", "controls"),
    "history": ("session", "errors"),
    "checkpoints": ("session", "snapshot"),
    "studies": ("id", "request", "outcome"),
    "study_parts": ("study", "content"),
    "models": ("id", "summary", "file"),
    "datasets": ("id", "summary", "resource"),
    "lessons": ("id", "lesson", "source"),
    "handins": ("id", "resource"),
}
ROW_BYTES = 80  # about what a row's other columns and its index take


def _tally(table: str, total: str, key: str, size: str) -> str:
    """Triggers that keep `total.bytes` equal to the sum of its rows' sizes, whoever writes them."""
    add, take = (
        f"UPDATE {total} SET bytes = bytes {sign} ({size.format(row)}) WHERE id = {row}.{key};"
        for sign, row in (("+", "new"), ("-", "old"))
    )
    return "".join(
        f"CREATE TRIGGER {table}_{event} AFTER {event} ON {table} BEGIN {body} END;\n"
        for event, body in (("insert", add), ("delete", take), ("update", add + take))
    )


def schema() -> str:
    triggers = [_tally("items", "workspaces", "workspace", "{0}.bytes")]
    for table, (key, *columns) in SIZES.items():
        lengths = "".join(f" + ifnull(length({{0}}.{column}), 0)" for column in columns)
        triggers.append(_tally(table, "items", key, f"{ROW_BYTES}{lengths}"))
    return f"BEGIN; {TABLES} {''.join(triggers)} PRAGMA user_version = {FORMAT}; COMMIT;"

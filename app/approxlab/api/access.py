"""What each kind of visitor may call. Whatever is not named here is the owner's alone."""

from approxlab.runtime.ledger import Kind, Ledger
from approxlab.runtime.links import Visitor
from approxlab.runtime.refusals import Forbidden, NotFound

API = "/api/v1/"
ANYONE = {"GET me", "POST login", "POST logout", "GET problems", "GET catalogue"}
OWN: tuple[Kind, ...] = ("sessions", "datasets", "studies", "models", "handins")
WATCHING = {
    *(f"GET {part}" for part in ("", "history", "weights", "surfaces", "points", "stream")),
    *(f"GET {part}" for part in ("moment", "pattern", "landscape")),
    "POST predict",
}
REASONS = {
    "guest": "The join link is only for joining: send POST /workspaces with your name.",
    "viewer": "This link only lets you watch one session.",
    "student": "Only the owner of this server may do that.",
}


def parts(path: str) -> tuple[str, str, str]:
    """A path's collection, item and the rest."""
    collection, id, rest, *_ = *path.removeprefix(API).split("/", 2), "", ""
    return collection, id, rest


def check(visitor: Visitor, method: str, path: str, ledger: Ledger) -> None:
    """Ids that come in a query or a body are checked where they are used, by `Ledger.find`."""
    if visitor.role == "owner" or f"{method} {path.removeprefix(API)}" in ANYONE:
        return
    collection, id, rest = parts(path)
    if visitor.workspace is None:
        watching = (collection, id) == ("sessions", visitor.session)
        joining = visitor.role == "guest" and (method, path) == ("POST", f"{API}workspaces")
        allowed = joining or (watching and f"{method} {rest}" in WATCHING)
    elif collection in OWN:
        if id:
            ledger.find(collection, id, visitor.workspace)
        allowed = (method, collection) != ("DELETE", "handins")
    elif collection == "workspaces":
        if id not in ("", visitor.workspace):
            raise NotFound.of(collection, id)
        allowed = method == "GET" or rest == "link"
    else:
        readable = collection in ("lessons", "storage") or not path.startswith(API)
        allowed = method == "GET" and readable
    if not allowed:
        raise Forbidden(REASONS[visitor.role])

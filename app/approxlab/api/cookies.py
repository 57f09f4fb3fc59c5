"""The cookies that a browser trades its tokens for."""

from urllib.parse import quote, unquote

from fastapi import Response
from starlette.requests import HTTPConnection

from approxlab.api.config import Config
from approxlab.runtime.links import Visitor

MONTH = 30 * 24 * 3600


class Cookies:
    """One for the owner or a student, and one for each shared session, so none replaces another."""

    def __init__(self, config: Config, identity: str) -> None:
        self._name = f"approxlab-{identity}"  # cookies ignore the port, so servers need own names
        self._path, self._public = config.prefix or "/", config.origin or ""

    def own(self, connection: HTTPConnection) -> str | None:
        value = connection.cookies.get(self._name)
        return value and unquote(value)

    def shared(self, connection: HTTPConnection) -> dict[str, str]:
        """Tokens, by their sessions."""
        return {
            name.removeprefix(f"{self._name}-"): token
            for name, token in connection.cookies.items()
            if name.startswith(f"{self._name}-")
        }

    def give(self, connection: HTTPConnection, response: Response, visitor: Visitor) -> None:
        if visitor.token is None or visitor.role == "guest":
            return
        addresses = (connection.url.scheme, connection.headers.get("origin", ""), self._public)
        response.set_cookie(
            f"{self._name}-{visitor.session}" if visitor.session else self._name,
            quote(visitor.token, safe=""),
            max_age=None if visitor.session else MONTH,
            path=self._path,
            secure=any(address.startswith("https") for address in addresses),
            httponly=True,
            samesite="strict",
        )

    def clear(self, connection: HTTPConnection, response: Response) -> None:
        for name in connection.cookies:
            if name.startswith(self._name) and name.replace("-", "").isalnum() and name.isascii():
                response.delete_cookie(name, self._path)

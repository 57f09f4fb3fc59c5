"""The server's settings. Each can be given as an APPROXLAB_… variable."""

import ipaddress
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, HttpUrl
from pydantic_settings import BaseSettings, SettingsConfigDict

from approxlab.schema import Limits


class Config(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="APPROXLAB_", env_ignore_empty=True, frozen=True)

    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    data_dir: Path = Field(default_factory=lambda: user_data_path("approxlab", appauthor=False))
    # Visible ASCII, so that it survives a header.
    token: Annotated[str, Field(pattern=r"^[!-~]+$")] | None = None
    allowed_hosts: str = ""  # separated by commas
    scheduler: str | None = None  # Dask's, as tcp://host:port
    classroom: bool = False
    public_url: HttpUrl | None = None  # where browsers reach it, behind a proxy
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @property
    def origin(self) -> str | None:
        parts = urlsplit(str(self.public_url))
        return f"{parts.scheme}://{parts.netloc}" if self.public_url else None

    @property
    def prefix(self) -> str:
        return (self.public_url.path or "").rstrip("/") if self.public_url else ""

    @property
    def public_link(self) -> str | None:
        return f"{self.origin}{self.prefix}/" if self.public_url else None

    @property
    def hosts(self) -> list[str]:
        return [name for host in self.allowed_hosts.split(",") if (name := host.strip().lower())]

    @property
    def needs_token(self) -> bool:
        """Whether others can be expected to connect."""
        return self.classroom or self.public_url is not None or not is_loopback(self.host)

    @property
    def limits(self) -> Limits:
        return Limits(**{name: getattr(self, name) for name in Limits.model_fields})


@lru_cache(maxsize=16)  # every request asks
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"

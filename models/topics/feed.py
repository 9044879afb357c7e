"""A source that is polled, as the topics file, the API and the dashboard define it."""

import re
from typing import Annotated, Literal

import msgspec

from windvane.models.document import DateOrder, Kind
from windvane.models.errors import InputError

FeedType = Literal["rss", "app-store", "steam", "json"]

_SECRET_PARAMETER = re.compile(
    r"[\w.-]*(?:key|token|secret|password|auth|sig|signature)=", re.IGNORECASE
)
_APP = re.compile(r"(?:.*/app/(?:[^/]*/)?id|.*?/app/|id)?([0-9]{1,12})(?:[/?#].*)?")
_COUNTRY = re.compile(r"apple\.com/([a-z]{2})/")
_COMMON_KEYS = ("url", "name", "minutes", "type", "paused", "source", "item", "credential")
_OWN_KEYS = {
    "rss": ("articles",),
    "app-store": ("app", "country"),
    "steam": ("app", "pages"),
    "json": (
        *("kind", "preset", "rows", "map", "fields", "scale", "timezone", "date_order"),
        *("next", "parameter", "pages"),
    ),
}


class Feed(msgspec.Struct, frozen=True, omit_defaults=True):
    """One `[[feeds]]` table. docs/sources.md says what each key does."""

    url: str = ""
    name: str | None = None
    minutes: float = 15
    """Between polls."""
    type: FeedType = "rss"
    paused: bool = False
    source: str | None = None
    item: str | None = None
    credential: str | None = None
    """The name of one of the operator's, and never the secret."""
    articles: bool = True
    app: str = ""
    country: str = ""
    pages: Annotated[int, msgspec.Meta(ge=1, le=1000)] | None = None
    kind: Kind = "review"
    preset: str | None = None
    rows: str = ""
    map: dict[str, str] = {}
    fields: list[str] = []
    scale: float | None = None
    timezone: str | None = None
    date_order: DateOrder | None = None
    next: str = ""
    parameter: str = ""

    @property
    def key(self) -> str:
        """Tells it from others by what it reads. It may hold a secret."""
        return f"{self.type}:{self.country}:{self.app}" if self.app else self.url

    @property
    def label(self) -> str:
        """Fit for a page or a log: an address may hold a password, or a key in its query."""
        if self.name:
            return self.name
        if self.app:
            store = "Steam" if self.type == "steam" else f"App Store ({self.country})"
            return f"{store} {self.app}"
        return without_secrets(self.url).partition("//")[2].partition("?")[0].rstrip("/")


def completed(feed: Feed) -> Feed:
    """Holds its keys to its type, and takes an app's number out of the address of its page.

    >>> completed(Feed(type="app-store", app="https://apps.apple.com/de/app/2048/id84?l=en")).key
    'app-store:de:84'
    >>> completed(Feed(type="steam", app="https://store.steampowered.com/app/620/Portal_2/")).key
    'steam::620'
    """
    own = _OWN_KEYS[feed.type]
    for key in msgspec.to_builtins(feed).keys() - {*_COMMON_KEYS, *own}:
        types = " or ".join(f'"{type}"' for type, keys in _OWN_KEYS.items() if key in keys)
        raise InputError(f"the key {key!r} needs type = {types}")
    if "app" not in own:
        if not feed.url:
            raise InputError("the key 'url' is missing")
        return feed
    if not (app := _APP.fullmatch(feed.app.strip())):
        raise InputError("key 'app': expected its number, or the address of its page in the store")
    country = ""
    if "country" in own:
        country = feed.country.strip().lower() or [*_COUNTRY.findall(feed.app), "us"][0]
        if not re.fullmatch("[a-z]{2}", country):
            raise InputError("key 'country': expected two letters, such as us or cn")
    return msgspec.structs.replace(feed, app=app[1], country=country)


def without_secrets(url: str) -> str:
    """An address as pages, exports and alerts may show it.

    >>> without_secrets("https://mei:pw@news.example/rss?api_key=K&q=dam&authToken=T")
    'https://news.example/rss?q=dam'
    """
    address, _, query = re.sub(r"//[^/?#]*@", "//", url, count=1).partition("?")
    public = "&".join(pair for pair in query.split("&") if not _SECRET_PARAMETER.match(pair))
    return f"{address}?{public}" if public else address

"""A message for people, and its form as plain text of a limited size."""

import re
from collections.abc import Iterator
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from windvane.monitor.alerts import wording
from windvane.monitor.alerts.alert import Alert, Driver
from windvane.monitor.alerts.sentences import Language, say

_ACTIVE = re.compile(r"@|<|\](?=\()")
_ZERO_WIDTH_SPACE = "\u200b"


class Notice(msgspec.Struct, omit_defaults=True):
    id: str
    """The same on every attempt, so that a receiver can drop a repeat."""
    title: str
    lines: list[str]
    """The most important first: those that a channel has no room for are left out."""
    link: str | None = None
    alert: Alert | None = None
    quoted: list[bytes] = []
    """The ref of the document behind each of the alert's quotations."""
    language: Language = "en"

    @classmethod
    def of(cls, alert: Alert, language: Language = "en") -> "Notice":
        """The notice of an alert's present stage: fired, escalated or resolved."""
        alert = replace(alert, summary=wording.summary(alert, language), deliveries=[])
        if alert.state == "resolved":
            stage, lines = "resolved", [wording.news(alert, language)]
        else:
            stage = f"escalated-{len(alert.escalations)}" if alert.escalations else "firing"
            lines = list(_lines(alert, language))
        title = wording.title(alert, language)
        return cls(f"{alert.id}-{stage}", title, lines, alert.link, alert, language=language)

    def into(self, language: Language) -> "Notice":
        """An alert's notice in a receiver's language. Any other was written in it."""
        if self.alert is None or language == self.language:
            return self
        return replace(Notice.of(self.alert, language), id=self.id)

    def as_json(self) -> bytes:
        """What programs receive: the alert as the API gives it, or else the notice itself."""
        return msgspec.json.encode(self.alert or self)

    def as_text(self, most_bytes: int) -> tuple[str, str]:
        """A title and a body, of at most `most_bytes` of UTF-8 together with a line break."""
        title = _clip(_inert(self.title), min(most_bytes // 4, 200))
        room = most_bytes - len(title.encode()) - 2
        link = self.link if self.link and len(self.link.encode()) < room // 2 else ""
        room -= len(link.encode())
        kept: list[str] = []
        for line in map(_inert, self.lines):
            line = line if kept else _clip(line, room - 1)
            if (size := len(line.encode()) + 1) <= room:
                kept.append(line)
                room -= size
        return title, "\n".join([*kept, link]).strip()


def _lines(alert: Alert, language: Language) -> Iterator[str]:
    yield alert.summary
    causes = {
        "items": list(map(_driver, alert.items)),
        "sources": [_driver(each, alert.source_names.get(each.name)) for each in alert.sources],
        "phrases": alert.phrases,
    }
    for heading, names in causes.items():
        if names:
            yield say(language, heading, say(language, "comma").join(names))
    for said in alert.quotes:
        yield f"“{said.text}” {quote(said.url or '', safe=':/?#&=%+,;')}"


def _driver(driver: Driver, name: str | None = None) -> str:
    return f"{name or driver.name} ({driver.share:.0%})"


def _inert(text: str) -> str:
    """One line that looks the same, but that no chat service takes for a mention, tag or link.

    Escaping is not enough: Slack, Telegram, Feishu and WeCom find mentions in plain text too.
    """
    return _ACTIVE.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", " ".join(text.split()))


def _clip(text: str, most_bytes: int) -> str:
    encoded = text.encode()
    if len(encoded) <= most_bytes:
        return text
    return encoded[: most_bytes - len("…".encode())].decode(errors="ignore") + "…"

"""The text of an entry that a feed gives as HTML."""

import re
from html.parser import HTMLParser

_BLOCKS = re.compile("p|div|br|hr|li|tr|h[1-6]|blockquote|pre|section|article|figcaption|d[dt]")
_UNSEEN = ("script", "style", "template", "noscript")


def html_to_text(markup: str) -> str:
    r"""A line for each paragraph.

    >>> html_to_text("<p>Tom &amp;\n <b>Jo</b></p><script>x()</script>agree")
    'Tom & Jo\nagree'
    """
    prose = _Prose()
    try:
        prose.feed(markup)
        prose.close()
    except AssertionError:  # how the parser refuses a malformed <![ section
        return html_to_text(markup.replace("<![", "&lt;!["))
    lines = (" ".join(line.split()) for line in "".join(prose.parts).split("\n"))
    return "\n".join(filter(None, lines))


class _Prose(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._unseen: str | None = None

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _UNSEEN:
            self._unseen = self._unseen or tag
        self._break(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unseen:
            self._unseen = None
        self._break(tag)

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.parts.append(data.replace("\n", " "))

    def _break(self, tag: str) -> None:
        self.parts.append("\n" if _BLOCKS.fullmatch(tag) else " " if tag in ("td", "th") else "")

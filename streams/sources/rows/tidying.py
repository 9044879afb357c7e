"""Takes out of an exported text what its author did not write."""

import html
import re
from urllib.parse import urljoin

from windvane.models.document import Document
from windvane.streams.sources.presets.preset import Preset

NO_VALUE = frozenset(
    ["NULL", "null", "\\N", "N/A", "n/a", "#N/A", "NA", "NaN", "nan", "None", "-", "--", "—"]
)
"""What programs write in a table for a missing label. The case matters: Nan is a name."""

_PLACEHOLDER = re.compile(
    r"^[ \t]*(?:\[ ?(?:deleted|removed)(?: by \w+)? ?\]"
    r"|[（(]?(?:[此该該]?(?:用[户戶]|[买買]家)(?:未|[没沒]有?)(?:及时)?(?:填[写寫]|[作做]出|[进進]行)?"
    r"(?:文字)?[评評][价價论論](?:[内內]容)?|您没有填写内容|\d+天内买家未作出评价"
    r"|(?:评价方未及时做出评价|此用户未及时填写评价内容|此用户未及时评价)?"
    r"[,，]? ?(?:系[统統])?默[认認](?:好[评評]|评论|评价|满意)"
    r")(?:[,，]默认好评)?[)）]?[.。!！]?"
    r"|\(?the user didn't write a review, and has left just a rating\.?\)?)[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
_PLACEHOLDER_CHARACTERS = 70
_ENTITY = re.compile(r"&(?:amp;)?(?:[a-zA-Z]{2,8}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_BBCODE = re.compile(
    r"\[/?(?:(h[1-6]|o?list|quote|hr|table|t[rhd]|\*)|[biu]|strike|spoiler|noparse|code|url|color"
    r"|size)(?:=[^\]\n]{0,300})?\]",
    re.IGNORECASE,
)
_CUT_OFF = re.compile(r" ?\[\+?\d+ chars\]$")


def tidy(document: Document, preset: Preset | None, verbatim: bool = False) -> None:
    """With `verbatim`, only a text that is wholly a placeholder is changed."""
    text, title = document.text, document.title
    if len(text) < _PLACEHOLDER_CHARACTERS and _PLACEHOLDER.fullmatch(text.strip()):
        text = ""
    elif preset and "\n" in text and _PLACEHOLDER.search(text):  # in one of several columns
        text = _PLACEHOLDER.sub("", text).strip()
    if not verbatim:
        if "&" in text or "[" in text or "<" in text:
            text = _without_markup(text)
        if title:
            title = _PLACEHOLDER.sub("", _without_markup(title))
            if document.source:
                title = title.removesuffix(f" - {document.source}")
            document.title = title or None
        if document.author == "[deleted]":
            document.author = None
    if preset:
        for pattern in preset.remove:
            text = re.sub(pattern, "", text).strip()
        if preset.base_url and (document.url or "").startswith("/"):
            document.url = absolute(preset.base_url, document.url)
    document.text = text


def is_blank(document: Document) -> bool:
    return not (document.text.strip() or document.title or document.stars)


def absolute(base: str, link: str | None) -> str | None:
    try:
        return urljoin(base, link) if link else None
    except ValueError:
        return link


def _without_markup(text: str) -> str:
    r"""
    >>> _without_markup("[h1]Tom &amp; Jo[/h1]It&#39;s [b]good[/b]<br>at 5 < 6… [+2841 chars]")
    "Tom & Jo\nIt's good\nat 5 < 6…"
    """
    if "<" in text:
        text = _BREAK.sub("\n", text)
    if "[/" in text and (bare := _BBCODE.sub(lambda tag: "\n" if tag[1] else "", text)) != text:
        text = re.sub(r"\n{3,}", "\n\n", bare).strip()
    if text.endswith(" chars]"):
        text = _CUT_OFF.sub("", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(html.unescape(entity[0])), text)
    return text

"""Takes out what is not prose (HTML, addresses) and spells out what is (entities, emoticons)."""

import html
import re

FILLER = "\u200b"
"""Pads a replacement to the length of the original. The tokeniser drops it, as it has no width."""

_BLOCKS = frozenset(
    ["br", "p", "div", "li", "ul", "ol", "tr", "td", "hr", "blockquote", "h1", "h2", "h3", "h4"]
)
_TAG = re.compile(
    r"<(?:(?:script|style)\b[^<>]{0,200}>[^<]{0,20000}</(?:script|style)|!--[^<>]{0,2000}--"
    r"|/?([a-z][a-z0-9]{0,9})(?:\s[^<>=]{0,40}=[^<>]{0,2000})?\s?/?)>",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:amp;)?(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});")
_ADDRESS = re.compile(r"(?:https?://|www\.|HTTPS?://|WWW\.)[!#-;=?-~]*[\w/=#]", re.ASCII)
_EMOTICONS = {eyes: re.compile(rf"{eyes}[-']?(?:\)+|\(+|D)(?![0-9A-Za-z])") for eyes in ":;"}
"""A pattern that opens with one fixed character is sought many times as fast."""


def without_markup(text: str) -> str:
    """A text of the same length in which only the prose is left.

    >>> without_markup("<b>Tom&amp;Jo</b> :) www.example.com").replace(FILLER, "").split()
    ['Tom&Jo', '🙂']
    """
    if "<" in text:
        text = _TAG.sub(_blank_tag, text)
    # One character is far quicker to seek.
    if (":" in text and "://" in text) or "www." in text or ("W" in text and "WWW." in text):
        text = _ADDRESS.sub(lambda address: " " * len(address[0]), text)
    if "&" in text:
        text = _ENTITY.sub(_decode_entity, text)
    if ":" in text:
        text = _EMOTICONS[":"].sub(_as_emoji, text)
    if ";" in text:
        text = _EMOTICONS[";"].sub(_as_emoji, text)
    return text


def _blank_tag(tag: re.Match[str]) -> str:
    return ("\n" if (tag[1] or "").lower() in _BLOCKS else " ") * len(tag[0])


def _decode_entity(entity: re.Match[str]) -> str:
    character = html.unescape(f"&{entity[1]};")
    return character.ljust(len(entity[0]), FILLER) if len(character) == 1 else entity[0]


def _as_emoji(emoticon: re.Match[str]) -> str:
    return ("🙁" if emoticon[0].endswith("(") else "🙂").ljust(len(emoticon[0]), FILLER)

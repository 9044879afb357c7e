"""Ratings as people and their programs write them."""

import re
from functools import lru_cache

from windvane.models.errors import InputError
from windvane.streams.sources.records import quote

BLANKS = frozenset(["", "-", "--", "—", "n/a", "#n/a", "na", "nan", "nat", "none", "null", "\\n"])
"""What tables hold where there is no value."""

_RATING = re.compile(
    r"(?:rated )?(\d+(?:[.,]\d+)?(?:e[+-]\d\d?)?) ?(?:stars?)? ?"
    r"(?:(?:/|out of|of) ?(\d+(?:[.,]0)?))?"
    r"[ -]?(?:stars?|[颗顆]?星|分|★|⭐)?"
)
_CHINESE_DIGITS = str.maketrans("一二两兩三四五", "1222345")
_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_WORDS["star_rating_unspecified"] = "0"


def read_stars(value: object, scale: float = 5) -> float | None:
    """A rating from 1 to 5. Blanks mean that there is none, and so does 0 out of 5.

    >>> [read_stars(value) for value in (4, "4,5", "4.0 out of 5 stars", "8/10", "★★☆☆☆", "n/a")]
    [4.0, 4.5, 4.0, 4.0, 2.0, None]
    >>> read_stars("FOUR"), read_stars(4, scale=10)
    (4.0, 2.0)
    >>> read_stars(0), read_stars("0/5", scale=10), read_stars("0/10"), read_stars(0, scale=10)
    (None, None, 1.0, 1.0)
    """
    if scale == 5 and isinstance(value, (int, float)) and value is not True and 1 <= value <= 5:
        return float(value)
    return _stars_in_words(str(value)[:60], scale)


def split_rating(value: str) -> tuple[float, float | None] | None:
    """The number given, and the best where the rating names it. None if it is no rating."""
    words = value.lower().translate(_CHINESE_DIGITS).split()
    text = " ".join(_WORDS.get(word, word) for word in words)
    if text and not text.strip("★☆⭐\ufe0f "):
        text = str(text.count("★") + text.count("⭐"))
    if not (rating := _RATING.fullmatch(text)):
        return None
    given, best = (float(part.replace(",", ".")) for part in rating.groups("0"))
    return given, best or None


@lru_cache(maxsize=256)
def _stars_in_words(value: str, scale: float) -> float | None:
    if value.strip().lower() in BLANKS:
        return None
    if rating := split_rating(value):
        given, best = rating[0], rating[1] or scale
        if given == 0 and best == 5:
            return None
        if (0.5 if best == 5 else 0) <= given <= best:
            return max(1.0, given * 5 / best)
    raise InputError(
        f"the rating {quote(value)} is not from 1 to {scale:g}; --scale names another best, "
        "and --map stars= leaves it unread"
    )

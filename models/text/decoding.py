"""Users' files as text, in the encodings that Chinese and English are saved in."""

import logging
import re
from pathlib import Path

from windvane.models.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp950", "cp1252"]
"""cp950 is Big5 as Windows writes it."""
_BIG5_WORD = re.compile(rb"(?:[\xa4-\xc6][\x40-\x7e\xa1-\xfe]){2}")
"""Two common characters. Among much English, the library takes them for Western symbols."""
_EVERYDAY = {
    "gb18030": re.compile(rb"[\xa1\xa3\xb0-\xd7].", re.DOTALL),
    "cp950": re.compile(rb"[\xa1\xa4-\xc5].|\xc6[\x40-\x7e]", re.DOTALL),
}
"""Each standard's punctuation and first level of characters."""

log = logging.getLogger(__name__)


def detect_encoding(sample: bytes, in_doubt: str | None = None) -> str:
    """A run of emoji in UTF-8 is valid GB18030 too, and a few words of GB18030 are valid Big5.

    If they read as well in both, that is an `InputError`, unless `in_doubt` names the answer.

    >>> detect_encoding("好😞😞😞".encode()), detect_encoding("这个水壶很好用".encode("gbk"))
    ('utf_8', 'gb18030')
    """
    from charset_normalizer import from_bytes

    matches = from_bytes(
        sample,
        cp_isolation=["gb2312", *ENCODINGS],
        steps=1,  # judge it all: one accent may be the only clue
        chunk_size=len(sample),
        threshold=1,  # reviews are untidier than the library expects
        preemptive_behaviour=False,
    )
    fitting = [encoding for match in matches for encoding in match.could_be_from_charset]
    if "utf_8" in fitting or not fitting:
        return "utf_8"
    simplified = "gb2312" in fitting  # so strict that only a few words of other text fit by chance
    if "cp950" in fitting and (simplified or _BIG5_WORD.search(sample)):
        return _likelier(sample, in_doubt) if simplified or "gb18030" in fitting else "cp950"
    if simplified:
        return "gb18030"
    return "utf_8" if _is_mostly_utf8(sample) else fitting[0]


def _likelier(sample: bytes, in_doubt: str | None) -> str:
    """A wrong reading has rare characters, kana or symbols, and few of the commonest."""
    from charset_normalizer.constant import COMMON_CJK_CHARACTERS

    def merit(encoding: str) -> tuple[int, int]:
        characters = {each for each in sample.decode(encoding) if not each.isascii()}
        odd = sum(not _EVERYDAY[encoding].fullmatch(each.encode(encoding)) for each in characters)
        return -odd, len(characters & COMMON_CJK_CHARACTERS)

    simplified, traditional = map(merit, _EVERYDAY)
    if simplified != traditional:
        return "gb18030" if simplified > traditional else "cp950"
    if in_doubt is None:
        raise InputError("too few characters to tell GB18030 from Big5; save the file as UTF-8")
    return in_doubt


def _is_mostly_utf8(sample: bytes) -> bool:
    """One damaged byte rules UTF-8 out for the library, which would garble all the rest."""
    valid = len(sample.decode(errors="ignore").encode())
    return valid - len(sample.decode("ascii", "ignore")) >= 2 * (len(sample) - valid)


def read_text(path: Path, encoding: str | None = None) -> str:
    """The whole of a small file, such as a word list, with no byte-order mark."""
    try:
        content = path.read_bytes()
        if not encoding:
            encoding = detect_encoding(content)
            if not encoding.startswith("utf"):  # a few words of GB18030 pass for Big5
                log.warning("%s: read as %s. If that is wrong, save it as UTF-8", path, encoding)
        return content.decode(encoding).removeprefix("\ufeff")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{path}: cannot decode it ({error}); save it as UTF-8") from None

"""Users' files as text, in the encodings that Chinese and English are saved in."""

import logging
from pathlib import Path

from models.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp950", "cp1252"]
"""cp950 is Big5 as Windows writes it."""

log = logging.getLogger(__name__)


def detect_encoding(sample: bytes) -> str:
    """UTF-8 wherever it fits, however odd the text: a run of emoji is valid GB18030 too.

    >>> detect_encoding("好😞😞😞".encode()), detect_encoding("这个水壶很好用".encode("gbk"))
    ('utf_8', 'gb18030')
    """
    from charset_normalizer import from_bytes

    matches = from_bytes(
        sample,
        cp_isolation=ENCODINGS,
        steps=1,  # judge it all: one accent may be the only clue
        chunk_size=len(sample),
        threshold=1,  # reviews are untidier than the library expects
        preemptive_behaviour=False,
    )
    fitting = [encoding for match in matches for encoding in match.could_be_from_charset]
    return "utf_8" if "utf_8" in fitting or not fitting else fitting[0]


def read_text(path: Path, encoding: str | None = None) -> str:
    """The whole of a small file, such as a word list, with no byte-order mark."""
    try:
        content = path.read_bytes()
        if not encoding:
            encoding = detect_encoding(content)
            if not encoding.startswith("utf"):  # a few words of GB18030 pass for Big5
                log.warning("%s: read as %s. If that is wrong, save it as UTF-8", path, encoding)
        return content.decode(encoding).removeprefix("\ufeff")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{path}: cannot decode it ({error}); save it as UTF-8") from None

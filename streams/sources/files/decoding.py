"""A file's bytes as text, a block at a time, so that a slow pipe is answered as it speaks."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from windvane.models.errors import InputError
from windvane.models.text.decoding import detect_encoding
from windvane.monitor.limits import MAX_BODY_BYTES

UNDECODABLE = "the row is not in the file's encoding; if that is wrong, give --encoding"


def decode(
    blocks: Iterator[bytes], encoding: str | None, on_detection: Callable[[str], object]
) -> Iterator[str]:
    """Each block ends with a line. Bytes that do not decode become lone surrogates, so that only
    their row is refused."""
    for block in blocks:
        if encoding is None and block.isascii():
            yield block.decode()  # says nothing yet of the encoding
            continue
        try:
            if encoding is None:
                has_mark = block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
                encoding = codecs.lookup("utf-16" if has_mark else detect_encoding(block)).name
                on_detection(encoding)
            wide = codecs.lookup(encoding).name.startswith(("utf-16", "utf-32"))
            errors = "surrogatepass" if wide else "surrogateescape"
            yield from codecs.iterdecode(chain([block], blocks), encoding, errors)
        except InputError as error:
            raise InputError(f"{error}, or give --encoding") from None
        except (LookupError, UnicodeError) as error:
            raise InputError(f"cannot decode the file: {error}; check --encoding") from None


def is_decoded(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def split_lines(blocks: Iterable[str]) -> Iterator[str]:
    r"""Lines with their ends (\n, \r\n or \r). One past the limit is cut short just beyond it.

    >>> list(split_lines(["a\r", "\nb\rc", "d"]))
    ['a\r\n', 'b\r', 'cd']
    """
    held: list[str] = []
    size = 0
    for block in _keep_line_ends_whole(blocks):
        lines = io.StringIO(block, newline="").readlines()
        rest = "" if block.endswith(("\n", "\r")) else lines.pop()
        if lines:
            lines[0] = "".join(held) + lines[0]
            held, size = [], 0
            yield from lines
        if rest and size <= MAX_BODY_BYTES:
            held.append(rest)
            size += len(rest)
    if held:
        yield "".join(held)


def _keep_line_ends_whole(blocks: Iterable[str]) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=False)
    yield from filter(None, map(newlines.decode, blocks))
    yield from filter(None, [newlines.decode("", final=True)])

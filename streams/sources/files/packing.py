"""A file's bytes in blocks, unpacked if it is gzip or Zstandard."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import zstandard

from windvane.models.errors import InputError
from windvane.monitor.limits import MAX_BODY_BYTES

BLOCK = 2**16
MAX_PACKING_RATIO = 500
"""Text packs about fourfold. Past its first 32 MB, a file may unpack to this many times."""
READ_ERRORS = (InputError, OSError, EOFError, zlib.error, zstandard.ZstdError)

_WITHIN_A_CHARACTER = bytes(range(0x30, 0x100))
"""In no encoding that is detected, but UTF-16, does a lower byte continue a character."""


def unpack(file: Any) -> Iterator[bytes]:
    """Each block ends with a line, or in a very long one at least with a character."""
    start = peek(file)
    stream, size, held = file, 0, b""
    if start.startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=file, mode="rb")
    elif start == b"\x28\xb5\x2f\xfd":
        unpacker = zstandard.ZstdDecompressor(max_window_size=2**31)  # as Reddit's dumps need
        stream = unpacker.stream_reader(file, read_across_frames=True, closefd=False)
    is_pipe = stream is file and not file.seekable()
    read = file.read1 if is_pipe else stream.read  # `read1` gives only what is buffered
    while block := read(BLOCK):
        size += len(block)
        if size > MAX_BODY_BYTES and file.seekable() and size > MAX_PACKING_RATIO * file.tell():
            raise InputError(f"it unpacks to over the limit of {MAX_PACKING_RATIO} times its size")
        block = held + block
        end = len(block) if block.endswith(b"\n\0") else block.rfind(b"\n") + 1
        if not end and len(block) >= BLOCK:
            end = len(block.rstrip(_WITHIN_A_CHARACTER)) or len(block) * (len(block) > 4 * BLOCK)
        if end:
            yield block[:end]
        held = block[end:]
    if held:
        yield held


def peek(file: Any) -> bytes:
    """The first bytes, which are left to be read."""
    if not file.seekable():
        return bytes(file.peek(4)[:4])
    start: bytes = file.read(4)
    file.seek(-len(start), io.SEEK_CUR)
    return start


def whole(blocks: Iterable[bytes], limit: int, what: str) -> bytes:
    content = io.BytesIO()
    for block in blocks:
        if content.write(block) and content.tell() > limit:
            raise InputError(f"{what} is over the limit of {limit >> 20} MB")
    return content.getvalue()

"""What a preset says, and the files that presets are kept in."""

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec

from windvane.models.document import DateOrder, Document, Kind
from windvane.models.errors import InputError
from windvane.models.text.decoding import read_text


class Preset(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """Columns are written as `rows.paths` reads them. Fields left out are found as in any file."""

    name: str = ""
    """Its file's, without `.toml`."""
    title: str = ""
    signature: list[str] = []
    """The columns that together tell this shape from others. `*` stands for any characters."""
    rows: str = ""
    """Where a service's answer holds its rows."""
    replies: str = ""
    """Where a row holds other users' replies, which are rows too."""
    needs: str = ""
    """What has no value here is not a review, and is passed over."""
    lookup: dict[str, str] = {}
    """A key of a row, and the answer's list of the objects whose `id` it gives."""
    kind: Kind | None = None
    zone: str | None = None
    date_order: DateOrder | None = None
    scale: Annotated[float, msgspec.Meta(ge=2, le=1000)] | None = None
    base_url: str = ""
    """Of relative links."""
    remove: list[str] = []
    """Regular expressions for what the service adds to a text."""
    labels: dict[str, str] = {}
    """What to put before a column's text, where its meaning is in the column's name."""
    map: dict[str, str] = {}
    fields: dict[str, str] = {}

    def __post_init__(self) -> None:
        if unknown := self.map.keys() - set(Document.__struct_fields__):
            raise ValueError(f"cannot map {unknown.pop()!r}: a custom field goes under [fields]")
        for pattern in self.remove:
            re.compile(pattern)


def read_preset(path: Path) -> Preset:
    return _parse(path, read_text(path))


@cache
def shipped_presets() -> list[Preset]:
    paths = sorted((Path(__file__).parent / "shipped").glob("*.toml"))
    return [_parse(path, path.read_text("utf-8")) for path in paths]


def own_folder() -> Path:
    if folder := os.environ.get("WINDVANE_PRESETS"):
        return Path(folder)
    import platformdirs

    return platformdirs.user_config_path("windvane") / "presets"


def all_presets() -> list[Preset]:
    """The user's own, then the shipped ones that have other names."""
    own = [read_preset(path) for path in sorted(own_folder().glob("*.toml"))]
    names = {preset.name for preset in own}
    return own + [preset for preset in shipped_presets() if preset.name not in names]


def find_preset(name: str, presets: Sequence[Preset]) -> Preset:
    for preset in presets:
        if preset.name == name:
            return preset
    raise InputError(f"no preset is named {name[:50]!r}: `windvane presets` lists them")


def preset_path(name: str) -> Path:
    if name == "none" or not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise InputError("name a preset with letters, digits and hyphens, as in shop-export")
    return own_folder() / f"{name}.toml"


def save_preset(preset: Preset) -> Path:
    """Among the user's own, in place of any of its name."""
    path = preset_path(preset.name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.toml.encode(msgspec.structs.replace(preset, name="")))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return path


def _parse(path: Path, text: str) -> Preset:
    try:
        preset = msgspec.toml.decode(text, type=Preset)
    except (msgspec.DecodeError, re.error) as error:
        raise InputError(f"{path}: {error}") from None
    return msgspec.structs.replace(preset, name=path.stem, title=preset.title or path.stem)

"""Options that say how to read documents, one by one. `reading` has them as a group."""

from enum import StrEnum
from typing import Annotated, Any

import typer

FILE_HELP = "CSV, xlsx, JSON, Parquet, RSS or text; - is standard input."


class Kind(StrEnum):
    REVIEW = "review"
    NEWS = "news"


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


class Format(StrEnum):
    CSV = "csv"
    JSON = "json"
    TEXT = "text"


def _reading(name: str, description: str, **settings: Any) -> Any:
    return typer.Option(name, help=description, rich_help_panel="Reading files", **settings)


KindOption = Annotated[Kind, typer.Option("--kind", help="What the documents are.")]
SourceOption = Annotated[
    str | None, typer.Option("--source", help="Where they come from, for those that do not say.")
]
MapOption = Annotated[
    list[str] | None,
    _reading("--map", "A field's column, as in text=Notes. Repeat it.", metavar="FIELD=COLUMN"),
]
EncodingOption = Annotated[
    str | None, _reading("--encoding", "Such as gb18030 or big5.", show_default="detected")
]
DateOrderOption = Annotated[
    DateOrder | None, _reading("--date-order", "How to read 04/03/24.", show_default="detected")
]
FormatOption = Annotated[
    Format | None, _reading("--format", "`text` is a document a line.", show_default="detected")
]
FieldOption = Annotated[
    list[str] | None,
    _reading("--field", "Keeps a column as a custom field. Repeat it.", metavar="[NAME=]COLUMN"),
]
PresetOption = Annotated[
    str | None,
    _reading(
        "--preset", "One of `windvane presets`, a TOML file, or none.", show_default="detected"
    ),
]
ScaleOption = Annotated[
    float | None, _reading("--scale", "The best rating, such as 10.", show_default="detected")
]
SheetOption = Annotated[
    list[str] | None,
    _reading("--sheet", "A workbook's sheet. Repeat it.", show_default="those with text"),
]
SavePresetOption = Annotated[
    str | None,
    _reading(
        "--save-preset", "Keeps these choices for files with the same columns.", metavar="NAME"
    ),
]

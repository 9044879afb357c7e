"""Options that several commands take. Each is also a `WINDVANE_*` variable."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer


def option(name: str, description: str, **settings: Any) -> Any:
    """`--data-dir`, which is also `WINDVANE_DATA_DIR`."""
    variable = "WINDVANE_" + name.upper().replace("-", "_")
    return typer.Option(f"--{name}", envvar=variable, help=description, **settings)


class Method(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


TopicsOption = Annotated[
    Path | None, option("topics", "A TOML file of topics.", exists=True, dir_okay=False)
]
ModelOption = Annotated[
    Path | None,
    option("model", "A folder written by `windvane train`.", exists=True, file_okay=False),
]
MethodOption = Annotated[Method, option("method", "`paper` scores by the two papers' formulas.")]
ReaderOption = Annotated[
    str,
    option(
        "reader",
        "`auto` reads news carefully and reviews fast. DIR holds your own ONNX classifier.",
        metavar="auto|fast|careful|DIR",
    ),
]
LexiconOption = Annotated[
    Path | None, option("lexicon", "Word scores, as word<TAB>score.", exists=True, dir_okay=False)
]
UrlOption = Annotated[str, option("url", "The address of `windvane up` or `windvane serve`.")]
TimezoneOption = Annotated[
    str | None,
    option("timezone", "The zone of times that name none.", show_default="the machine's"),
]
RequireHolderOption = Annotated[
    bool, option("require-holder", "A passage counts only if it names who holds the opinion.")
]
JsonLinesOption = Annotated[bool, typer.Option("--json", help="JSON Lines on a terminal too.")]


def was_typed(context: typer.Context, name: str) -> bool:
    """Whether an option is on the command line, which outranks a variable."""
    source = context.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"


def was_given(context: typer.Context, name: str) -> bool:
    """On the command line or as a variable."""
    source = context.get_parameter_source(name)
    return source is not None and source.name != "DEFAULT"

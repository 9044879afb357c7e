"""The `windvane` command."""

import importlib
import sys
from typing import Annotated

import typer

from windvane.cli.help import PlainHelp
from windvane.models.errors import InputError

COMMANDS = {
    "Run the service": ["up", "worker", "serve"],
    "Use a running service": [
        "feed",
        "imports",
        "report",
        "export",
        "demo",
        "topics",
        "rejected",
        "alert",
    ],
    "Look after the store": ["rescore", "erase", "backup", "restore"],
    "Work on files": ["score", "themes", "presets", "backtest"],
    "Train and study": ["train", "evaluate", "mine", "retrain", "corpus"],
}
"""The modules of `windvane.cli.commands`, as `--help` groups them."""

app = typer.Typer(
    help="Watch what reviews and news say of your topics, in Chinese and English.",
    cls=PlainHelp,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for panel, names in COMMANDS.items():
    for name in names:
        part: typer.Typer = importlib.import_module(f"windvane.cli.commands.{name}").app
        if part.info.name == name:
            app.add_typer(part, rich_help_panel=panel)
        else:
            [command] = part.registered_commands
            command.rich_help_panel = panel
            app.registered_commands.append(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"windvane {version('windvane')}")
        raise typer.Exit


@app.callback()
def windvane(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"windvane: {error}", file=sys.stderr)
        sys.exit(2)

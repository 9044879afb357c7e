"""`--help` says what a parameter takes in words, where Typer gives Python's name of its type."""

from typing import Any

from typer.core import TyperGroup

_WORDS = {"bool": "", "int": "N", "float": "NUMBER", "str": "TEXT", "file": "FILE", "dir": "DIR"}


class PlainHelp(TyperGroup):
    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if command := super().get_command(ctx, cmd_name):
            for each in (command, *getattr(command, "commands", {}).values()):
                _reword(each, ctx)
        return command

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _reword(self, ctx)
        super().format_help(ctx, formatter)


def _reword(command: Any, context: Any) -> None:
    for parameter in command.get_params(context):
        shown = _in_words(parameter.display_type(context))
        parameter.display_type = lambda _, shown=shown: shown


def _in_words(type_name: str) -> str:
    """
    >>> [_in_words(name) for name in ("<bool>", "<int range>", "<list[Path]>", "<dmy|mdy>")]
    ['', 'N', 'PATH', 'dmy|mdy']
    """
    name = type_name.strip("<>").removeprefix("list[").removesuffix("]").removesuffix(" range")
    return name if "|" in name else _WORDS.get(name, name.upper())

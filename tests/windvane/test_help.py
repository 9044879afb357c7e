import re

import pytest
from typer.testing import CliRunner

from windvane.cli.main import app


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("", r"--version +Show"),
        ("feed", r"--no-wait +Ends"),
        ("up", r"--port +N "),
        ("rejected resend", r"--kind +review\|news"),
    ],
)
def test_help_names_no_type_of_python(command, line):
    result = CliRunner().invoke(app, [*command.split(), "--help"], env={"COLUMNS": "200"})
    shown = re.sub(r"\x1b\[[\d;]*m", "", result.stdout)
    assert re.search(line, shown)
    assert not re.search(r"<(bool|str|int|float|list)", shown)

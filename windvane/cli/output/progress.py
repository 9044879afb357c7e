"""How far a file has come, on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from windvane.following import Show, unshown


@contextmanager
def progress_bar(name: str, verb: str) -> Iterator[Show]:
    """A bar, where someone is watching."""
    if not sys.stderr.isatty():
        yield unshown
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn(f"{{task.fields[rows]:,}} {verb}"),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
    ) as bar:
        task = bar.add_task(name, total=None, rows=0)
        yield lambda rows, share: bar.update(
            task, rows=rows, completed=share, total=None if share is None else 1
        )

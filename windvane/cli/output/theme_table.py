"""Themes on a terminal."""

from collections.abc import Sequence
from itertools import groupby

from rich.console import Console
from rich.table import Table

from windvane.cli.output.terminal import add_column, cell
from windvane.models.topics.topic import ALL
from windvane.theming import Theme


def print_themes(rows: Sequence[Theme]) -> None:
    """A table for each topic. Balance, impact, effect and each change are in points."""
    rated = any(row.mean_stars for row in rows)
    last = ["Stars" if rated else "SP score", "Impact"]
    last = ["Share ±", "Balance ±", "Effect"] if rows[0].change else last
    for topic, own in groupby(rows, lambda row: row.topic):
        title = None if topic == ALL else cell(topic, "bold")
        table = Table(title=title, title_justify="left", box=None, pad_edge=False, expand=True)
        add_column(table, "Theme", max_width=24)
        for column in ["Documents", "Share", "Balance", *last]:
            table.add_column(column, justify="right")
        add_column(table, "Typical passage", ratio=1)
        for row in own:
            figures = _figures(row, rated)
            table.add_row(cell(row.theme, "bold"), *figures, cell(row.quotes[0], "dim"))
        Console().print(table)


def _figures(row: Theme, rated: bool) -> list[str]:
    figures = [f"{row.documents:,}", f"{row.share:.1%}", _points(row.balance, 0)]
    if moved := row.change:
        return [*figures, _points(moved.share), _points(moved.balance, 0), _points(moved.effect)]
    stars = row.mean_stars if rated else row.mean_sp_score
    return [*figures, "" if stars is None else f"{stars:.1f}", _points(row.impact)]


def _points(value: float | None, decimals: int = 1) -> str:
    return "" if value is None else f"{100 * value:+z.{decimals}f}"

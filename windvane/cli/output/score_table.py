"""Analyses as a table on a terminal, printed a batch at a time."""

from collections.abc import Iterable

import msgspec
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from windvane.cli.output.terminal import cell
from windvane.models.analysis import Analysis, Polarity, text_of
from windvane.models.document import Document

COLOURS: dict[Polarity | None, str] = {"positive": "green", "negative": "red", None: "dim"}


def print_table(scored: Iterable[tuple[list[Document], bytes]], console: Console) -> None:
    """The authors' own stars have a column, if any of the first batch gave some."""
    decoder, rated = msgspec.json.Decoder(Analysis), False
    for number, (documents, lines) in enumerate(scored):
        rated = rated if number else any(document.stars for document in documents)
        table = Table(
            Column("Polarity", width=8),
            Column("Score", width=6, justify="right"),
            Column("SP score", width=8, justify="right"),
            *[Column("Stars", width=5, justify="right")] * rated,
            Column("Text", ratio=1, no_wrap=True),
            box=None,
            expand=True,
            pad_edge=False,
            show_header=number == 0,
        )
        for document, analysis in zip(documents, decoder.decode_lines(lines), strict=True):
            _add(table, document, analysis, rated)
        console.print(table)


def _add(table: Table, document: Document, analysis: Analysis, rated: bool) -> None:
    """The document's line, then one for each topic with its strongest passage."""
    ratings = [analysis.sp_score, document.stars] if rated else [analysis.sp_score]
    stars = ["" if rating is None else f"{rating:.1f}" for rating in ratings]
    text = " · ".join(filter(None, [document.title, document.text[:500]]))
    table.add_row(*_verdict(analysis.polarity, analysis.opinion_score), *stars, cell(text))
    for opinion in analysis.opinions:
        line = Text.assemble("└ ", cell(opinion.topic, "bold"))
        if best := max(opinion.evidence, key=lambda one: abs(one.score), default=None):
            passage = text_of(document, best)[best.start : best.end]
            speaker = f" ({best.holder})" if best.holder else ""
            line += Text(" ") + cell(f"{speaker} {passage}", "dim")
        table.add_row(*_verdict(opinion.polarity, opinion.score), *[""] * len(stars), line)


def _verdict(polarity: Polarity | None, score: float | None) -> tuple[Text, Text]:
    colour = COLOURS.get(polarity, "")
    figure = None if score is None else f"{score:+.1f}"
    return cell(polarity or "unscored", colour), cell(figure, colour)

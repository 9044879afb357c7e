"""A document as it counts: with its analysis, its corrections and what it adds to each topic."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import msgspec
from msgspec.structs import astuple, replace

from windvane.models.analysis import Analysis, Evidence, Opinion, Polarity, Sentence, Stance
from windvane.models.document import Document
from windvane.models.topics.topic import ALL
from windvane.monitor.clock import to_millis
from windvane.monitor.counting.identity import ref_of
from windvane.monitor.counting.sums import MILLION, Contribution, Standing
from windvane.monitor.events import Analysed

ALL_TABLE = 0

Passages = Sequence[Evidence | Sentence]

_STANDINGS = {
    "positive": Standing.POSITIVE,
    "negative": Standing.NEGATIVE,
    "neutral": Standing.NEUTRAL,
    None: Standing.UNSCORED,
}


class Record(msgspec.Struct, omit_defaults=True, gc=False):
    document: Document
    """With its `id` and `time` filled in."""
    analysis: Analysis
    tables: dict[str, int]
    """The number of each topic that it is on, `all` too."""
    group: int = 0
    """Its reprint group, if its text is long enough to have one."""
    reprint_in: frozenset[int] = frozenset()
    """The topics in which an earlier member of the group carries the opinion."""
    corrections: dict[str, Polarity] = {}
    """Analysts' verdicts, by topic."""
    rating_only: bool = False
    undated: bool = False
    """Its `time` is only when it came."""
    expired: bool = False
    """Its text, title, author and address are no longer kept."""
    number: int = 0
    """Names this version of the document in the archive."""
    revision: int = 0
    """Names this record, which a correction or a new analysis replaces."""

    @classmethod
    def of(cls, analysed: Analysed, tables: Mapping[str, int]) -> Self:
        document, analysis = analysed.arrival.completed(), analysed.analysis
        its = tables_of(analysis, tables)
        rating_only, undated = not document.text, analysed.arrival.document.time is None
        return cls(
            document, analysis, its, analysed.group, rating_only=rating_only, undated=undated
        )

    @property
    def ref(self) -> bytes:
        return ref_of(self.document.source, self.document.id)

    @property
    def time(self) -> int:
        assert self.document.time is not None
        return to_millis(self.document.time)

    @property
    def sp(self) -> int:
        """The SP score that counts, in millionths: a review's."""
        counts = self.document.kind == "review"
        return round((self.analysis.sp_score or 0) * MILLION) if counts else 0

    def renamed(self, names: Mapping[int, str]) -> Self:
        """Under the names that some tables have now: a topic is its table, whatever it is called.

        What it held under one of those names for another topic, since deleted, is dropped.
        """
        new = {old: names[n] for old, n in self.tables.items() if names.get(n, old) != old}
        if not new:
            return self
        stale = set(new.values()) - new.keys()
        opinions = [
            replace(opinion, topic=new.get(opinion.topic, opinion.topic))
            for opinion in self.analysis.opinions
            if opinion.topic not in stale
        ]
        return replace(
            self,
            analysis=replace(self.analysis, opinions=opinions),
            tables={new.get(k, k): v for k, v in self.tables.items() if k not in stale},
            corrections={new.get(k, k): v for k, v in self.corrections.items() if k not in stale},
        )

    def on_topics(self, names: Mapping[int, str]) -> Self:
        """Under the present names, and with nothing of the topics that have been deleted."""
        record = self.renamed(names)
        if not (gone := {name for name, table in record.tables.items() if table not in names}):
            return record
        opinions = [opinion for opinion in record.analysis.opinions if opinion.topic not in gone]
        return replace(
            record,
            analysis=replace(record.analysis, opinions=opinions),
            tables={k: v for k, v in record.tables.items() if k not in gone},
            corrections={k: v for k, v in record.corrections.items() if k not in gone},
        )

    def opinion(self, topic: str) -> Opinion | None:
        """The opinion that counts, after any correction."""
        if topic == ALL:
            return self._corrected(_whole_opinion(self.analysis))
        return next((self._corrected(o) for o in self.analysis.opinions if o.topic == topic), None)

    def contribution(self, topic: str) -> Contribution:
        return next(each for each, _ in self.contributions() if each.table == self.tables[topic])

    def contributions(self) -> Iterator[tuple[Contribution, Passages]]:
        """What it adds to each of its topics, and the passages behind that."""
        document, analysis, time, sp = self.document, self.analysis, self.time, self.sp
        stars = round((document.stars or 0) * MILLION) if sp or self.rating_only else 0
        whole = ALL, analysis.opinion_score, analysis.polarity, _signed(analysis)
        for topic, score, polarity, passages in (whole, *map(astuple, analysis.opinions)):
            if (table := self.tables.get(topic)) is None:
                continue
            if table in self.reprint_in:
                yield Contribution(table, time, Standing.REPRINT), ()
                continue
            if topic in self.corrections and (corrected := self.opinion(topic)):
                _, score, polarity, passages = astuple(corrected)
            standing, score = _STANDINGS[polarity], round((score or 0) * MILLION)
            yield Contribution(table, time, standing, *_sides(passages), score, sp, stars), passages

    def _corrected(self, opinion: Opinion) -> Opinion:
        """Under an analyst's verdict, evidence that pointed the wrong way is turned."""
        if (polarity := self.corrections.get(opinion.topic)) is None:
            return opinion
        sign, score = {"positive": 1, "negative": -1, "neutral": 0}[polarity], opinion.score or 0.0
        if sign == 0:
            return Opinion(opinion.topic, 0.0, polarity, [])
        if score * sign >= 0:
            return Opinion(opinion.topic, score, polarity, opinion.evidence)
        turned = [
            replace(e, score=-e.score, stance=_stance(-e.score), words=[]) for e in opinion.evidence
        ]
        return Opinion(opinion.topic, -score, polarity, turned)


def tables_of(analysis: Analysis, tables: Mapping[str, int]) -> dict[str, int]:
    """A document's `target` has an opinion even if it is no topic, but no table."""
    names = (opinion.topic for opinion in analysis.opinions)
    return {ALL: ALL_TABLE} | {name: tables[name] for name in names if name in tables}


def _whole_opinion(analysis: Analysis) -> Opinion:
    """The opinion on `all`: the whole document's, with its signed sentences as evidence."""
    evidence = list(map(_as_evidence, _signed(analysis)))
    return Opinion(ALL, analysis.opinion_score, analysis.polarity, evidence)


def _signed(analysis: Analysis) -> list[Sentence]:
    return [sentence for sentence in analysis.sentences if sentence.score]


def _sides(passages: Passages) -> tuple[int, int, int, int]:
    """How many are for and against, and the scores of each side in millionths."""
    pro, con, pro_score, con_score = 0, 0, 0.0, 0.0
    for passage in passages:
        if (score := passage.score) > 0:
            pro, pro_score = pro + 1, pro_score + score
        elif score < 0:
            con, con_score = con + 1, con_score + score
    return pro, con, round(pro_score * MILLION), round(con_score * MILLION)


def _as_evidence(s: Sentence) -> Evidence:
    stance, words = _stance(s.score), s.words or []
    return Evidence(s.start, s.end, s.score, stance, words, s.holder, s.in_title, s.co_holders)


def _stance(score: float) -> Stance:
    return "supportive" if score > 0 else "non-supportive"

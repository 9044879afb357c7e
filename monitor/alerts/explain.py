"""Turns a finding into an alert that explains itself: what drives it, and in which words."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple, Protocol

import numpy as np
from msgspec.structs import replace

from windvane.models.analysis import text_of
from windvane.models.document import Document
from windvane.models.fast.verdict import NEUTRAL_BAND
from windvane.models.text.fold import fold
from windvane.models.themes.describing import explaining_themes
from windvane.models.themes.quoting import Candidate, Scored, varied
from windvane.models.topics.topic import Topic
from windvane.monitor.alerts import wording
from windvane.monitor.alerts.alert import Alert, Driver, Quote, stable_id
from windvane.monitor.alerts.detectors.finding import Finding
from windvane.monitor.alerts.detectors.tally import negativity
from windvane.monitor.alerts.detectors.themes import NewComplaint
from windvane.monitor.alerts.links import dashboard_link
from windvane.monitor.clock import ALL_TIME, Span, to_datetime
from windvane.monitor.counting.facts import Facts, in_order, select, unpacked
from windvane.monitor.counting.record import Record
from windvane.monitor.counting.sums import Standing
from windvane.monitor.insight.quoting import web_link
from windvane.monitor.tables.transaction import ConflictError

_MOST_FACTS, _MOST_SCANNED, _MOST_TEXTS = 5000, 100_000, 200
_COMPARED_TEXTS, _COMPARED_CHARACTERS = 300, 1500
_FEWEST_COMPARED = 30
"""What fewer documents of an escalation have in common is mostly chance."""
_QUOTES, _DRIVERS, _THEMES = 3, 3, 3
_LONGEST_QUOTE, _LONGEST_URL = 240, 1000
_LEAST_SHARE = 0.1


class History(Protocol):
    """One topic's facts and documents: in the archive for the service, on disk for `backtest`."""

    def pages(self, span: Span) -> Iterator[Facts]:
        """The newest page first."""

    def documents(self, facts: Facts) -> Iterator[Record]:
        """Those whose text is kept."""

    def name(self, hashed: int) -> str | None: ...


class _Passage(NamedTuple):
    text: str
    record: Record
    score: float = 0


class Pin(NamedTuple):
    """A pinned theme."""

    id: int
    name: str
    passages: Callable[[Facts], Mapping[int, slice]]
    """By document: where its passage on the theme stands in its `whole_text`."""


class Explainer:
    def __init__(
        self, topic: Topic, history: History, public_url: str | None = None, pin: Pin | None = None
    ) -> None:
        """With a `pin`, `history` has only that theme's documents."""
        self._topic, self._history, self._public_url = topic, history, public_url
        self.pin = pin

    @property
    def theme_id(self) -> int | None:
        return self.pin.id if self.pin else None

    def explain(self, finding: Finding) -> tuple[Alert, list[bytes]]:
        """The alert, and the ref of each document that it quotes.

        Once it has escalated, it quotes the documents that made it do so.

        A mention that is being corrected or rescored is out of the archive for a moment. That is a
        `ConflictError`, or its alert would never have its words.
        """
        alert, quoted = self._outline(finding), []
        if finding.kind != "silence":
            after = self._facts(finding, Span(finding.since, finding.last_fired + 1))
            if finding.kind == "match" and not len(after):
                raise ConflictError
            side = _side(finding)
            start = finding.further_since or finding.since
            latest = select(after, after["time"] >= start)
            passages = self._passages(latest, side)
            quoted = _quotable(passages, [])
            if finding.kind != "match":
                before = self._facts(finding, Span(ALL_TIME.start, finding.since), _MOST_FACTS)
                compared = latest if len(latest) >= _FEWEST_COMPARED else after
                alert.phrases, typical = self._themes(before, compared, side)
                quoted = _quotable(passages, [p for p in typical if p.record.time >= start])
                alert.sources = self._drivers("source", before, after, side)
                if finding.kind != "item":
                    alert.items = self._drivers("item", before, after, side)
        alert.quotes = [_quote(passage.text, passage.record.document) for passage in quoted]
        alert.link = self._public_url and dashboard_link(self._public_url, alert)
        return with_outcome(alert, finding), [passage.record.ref for passage in quoted]

    def explain_complaint(self, found: NewComplaint) -> tuple[Alert, list[bytes]]:
        alert, (name, quotes) = self._outline(found.finding), found.described(self._topic)
        alert.id, alert.theme = stable_id(alert.id, found.reported), name
        alert.quotes = [_quote(text[:_LONGEST_QUOTE], found.own[n].document) for n, text in quotes]
        alert.link = self._public_url and dashboard_link(self._public_url, alert)
        return with_outcome(alert, found.finding), [found.own[n].ref for n, _ in quotes]

    def _outline(self, finding: Finding) -> Alert:
        name, named = self._topic.name, finding.kind in ("item", "silence")
        subject = self._history.name(finding.subject) if named else None
        return Alert(
            id=stable_id(name, finding.key, finding.since),
            topic=name,
            kind=finding.kind,
            state="firing",
            direction=finding.direction,
            time=to_datetime(finding.time),
            since=to_datetime(finding.since),
            subject=subject,
            theme=self.pin.name if self.pin else None,
            theme_id=self.theme_id,
            before=finding.before,
            after=finding.after,
            escalations=list(map(to_datetime, finding.escalations)),
            further_since=to_datetime(finding.further_since) if finding.further_since else None,
        )

    def _facts(self, finding: Finding, span: Span, most: int | None = None) -> Facts:
        """Those in a span that the finding is about: all, or the latest few that are soon found."""
        found, kept, scanned = [unpacked(b"")], 0, 0
        for page in self._history.pages(span):
            wanted = page["standing"] != Standing.REPRINT
            if finding.kind == "item":
                wanted &= page["item"] == finding.subject
            elif finding.kind == "match":
                wanted &= page["ref"] == finding.subject
            found.append(select(page, wanted))
            kept, scanned = kept + len(found[-1]), scanned + len(page)
            if most and (kept >= most or scanned >= _MOST_SCANNED):
                break
        return in_order(np.concatenate(found))[-(most or 0) :]

    def _passages(self, facts: Facts, side: int) -> list[_Passage]:
        """Each document's strongest passage on a side (-1, 1, or 0 for either), newest first.

        For a pinned theme, it is the passage on that theme. Opinion can also move by documents
        that take no side, so neutral ones serve where no passage takes it.
        """
        if not side:
            return self._said(facts, side)
        standing = Standing.POSITIVE if side > 0 else Standing.NEGATIVE
        sided = self._said(select(facts, facts["standing"] == standing), side)
        if sided := [each for each in sided if side * each.score > 0]:
            return sided
        neutral = self._said(select(facts, facts["standing"] == Standing.NEUTRAL), side)
        return [each for each in neutral if side * each.score >= 0]

    def _said(self, facts: Facts, side: int) -> list[_Passage]:
        facts = _latest(facts, _MOST_TEXTS)
        records = self._history.documents(facts)
        if self.pin and len(facts):
            places = self.pin.passages(facts)
            return [self._at(r, places[r.number]) for r in records if r.number in places]
        return [_strongest(record, self._topic, side) for record in records]

    def _at(self, record: Record, place: slice) -> _Passage:
        passage = Candidate(self._scored(record), place.start, place.stop)
        return _Passage(passage.text[:_LONGEST_QUOTE], record, passage.score)

    def _themes(self, before: Facts, after: Facts, side: int) -> tuple[list[str], list[_Passage]]:
        """Those that account for the change, and typical passages of each in turn."""
        later, earlier = self._compared(after), self._compared(before)
        subjects = [*self._topic.words, *([self.pin.name] if self.pin else [])]
        now, then = ([scored for scored, _ in each] for each in (later, earlier))
        themes = explaining_themes(now, then, side, subjects)[:_THEMES]
        turns = filter(None, chain.from_iterable(zip_longest(*(each.quotes for each in themes))))
        typical = [_Passage(text[:_LONGEST_QUOTE], later[n][1]) for n, text in turns]
        return [theme.name for theme in themes if theme.name], typical

    def _compared(self, facts: Facts) -> list[tuple[Scored, Record]]:
        """The latest texts. Where only a part of each is about the subject, that part."""
        if self.pin or self._topic.words:
            return [
                (self._scored(record)._replace(text=text, sentences=[sentence]), record)
                for text, record, score in self._said(facts, 0)
                for sentence in [(0, len(text), score)]
            ]
        return [
            (whole._replace(text=whole.text[:_COMPARED_CHARACTERS]), record)
            for record in self._history.documents(_latest(facts, _COMPARED_TEXTS))
            for whole in [self._scored(record)]
        ]

    def _scored(self, record: Record) -> Scored:
        opinion = record.opinion(self._topic.name)
        return Scored.of(record.document, record.analysis, opinion.polarity if opinion else None)

    def _drivers(self, field: str, before: Facts, after: Facts, side: int) -> list[Driver]:
        """Each item's or source's part in the excess of negativity, of praise, or of documents."""
        weights = np.ones(len(after))
        if side and len(before):
            after = select(after, after["standing"] <= Standing.NEUTRAL)
            usual = negativity(before).sum() / max(
                (before["standing"] <= Standing.NEUTRAL).sum(), 1
            )
            weights = -side * (negativity(after) - usual)
        hashes, group, counts = np.unique(after[field], return_inverse=True, return_counts=True)
        excess = np.maximum(np.bincount(group, weights), 0)
        shares = excess / (excess.sum() or 1)
        top = [
            n for n in np.argsort(-shares, kind="stable")[:_DRIVERS] if shares[n] >= _LEAST_SHARE
        ]
        return [
            Driver(name, int(counts[n]), round(float(shares[n]), 2))
            for n in top
            if (name := self._history.name(int(hashes[n])))
        ]


def with_outcome(alert: Alert, finding: Finding) -> Alert:
    """The alert, firing or resolved as its finding is."""
    resolved_at = None if finding.resolved_at is None else to_datetime(finding.resolved_at)
    alert = replace(
        alert,
        state="resolved" if resolved_at else "firing",
        resolved_at=resolved_at,
        resolution=finding.resolution,
        latest=finding.latest,
    )
    return replace(alert, summary=wording.summary(alert))


def _latest(facts: Facts, count: int) -> Facts:
    return select(facts, np.arange(len(facts))[::-1][:count])


def _side(finding: Finding) -> int:
    if finding.kind in ("volume", "match"):
        return 0
    return 1 if finding.direction == "up" else -1


def _strongest(record: Record, topic: Topic, side: int) -> _Passage:
    document, opinion = record.document, record.opinion(topic.name)
    if opinion is None or not opinion.evidence:
        return _Passage(_around_mention(document.text, topic.words), record)
    best = max(opinion.evidence, key=lambda e: side * e.score if side else abs(e.score))
    text = text_of(document, best)
    return _Passage(_around_mention(text[best.start : best.end], topic.words), record, best.score)


def _around_mention(text: str, concepts: Sequence[str]) -> str:
    """A text cut to the length of a quotation, so that the topic's name stays in it."""
    if len(text) <= _LONGEST_QUOTE:
        return text.strip()
    folded = fold(text)
    mention = min((at for name in concepts if (at := folded.find(fold(name))) >= 0), default=0)
    start = max(mention - _LONGEST_QUOTE // 2, 0)
    end = start + _LONGEST_QUOTE
    return "…" * (start > 0) + text[start:end].strip() + "…" * (end < len(text))


def _quotable(passages: list[_Passage], typical: list[_Passage]) -> list[_Passage]:
    """The typical ones, and then those that say something plainly and in few words."""

    def merit(passage: _Passage) -> tuple[int, ...]:
        plain = abs(passage.score) > NEUTRAL_BAND
        return plain, min(len(passage.text.encode()) // 30, 3), -len(passage.text)

    offered = [*typical, *sorted(passages, key=merit, reverse=True)]
    return [offered[n] for n in varied((passage.text for passage in offered), _QUOTES)]


def _quote(text: str, document: Document) -> Quote:
    assert document.time is not None
    url = web_link(document.url) if len(document.url or "") <= _LONGEST_URL else None
    return Quote(text, document.time, url, document.source, document.item)

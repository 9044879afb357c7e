"""The work behind `themes`: the themes of some documents, topic by topic."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from heapq import nlargest
from statistics import fmean
from typing import NamedTuple

import msgspec

from windvane.models.analyser import Analyser, document_languages
from windvane.models.analysis import Tag
from windvane.models.document import Document
from windvane.models.themes.change import Selection, Tally, changes, impact
from windvane.models.themes.finding import find_themes, subjects_of
from windvane.models.themes.quoting import Candidate, Scored, quotations
from windvane.models.themes.reading import whole_text
from windvane.models.themes.theme_set import Mention
from windvane.models.topics.matching import Matcher
from windvane.models.topics.topic import ALL, Topic
from windvane.monitor.insight.balance import THIN
from windvane.scoring import BATCH_CHARACTERS, analysed
from windvane.streams.batching import batches

_CANDIDATES = 60


class Verdict(NamedTuple):
    """What is kept of a document's analysis, for one topic."""

    scored: Scored
    tags: Sequence[Tag]


Verdicts = dict[int, Verdict]
"""By the number of the document."""


class Change(msgspec.Struct):
    share: float
    balance: float | None
    """None where either side has too few documents of the theme."""
    effect: float


class Theme(msgspec.Struct, omit_defaults=True):
    topic: str
    theme: str
    documents: int
    share: float
    balance: float
    mean_sp_score: float | None
    mean_stars: float | None
    impact: float
    quotes: list[str]
    change: Change | None = None


class DocumentThemes(msgspec.Struct):
    id: str | None
    themes: list[str]
    """Its main one first."""


class TopicThemes:
    """The themes of the documents whose `numbers` are given."""

    def __init__(self, topic: Topic, documents: Sequence[Document], numbers: Iterable[int]) -> None:
        self.topic, self._documents = topic, {number: documents[number] for number in numbers}
        own = list(self._documents.values())
        texts = [whole_text(document.title, document.text) for document in own]
        languages = document_languages(own)
        found = find_themes(
            texts, languages, subjects_of(topic, Counter(d.item for d in own), len(own))
        )
        self.names = found.names
        self.mentions = dict(zip(self._documents, found.mentions(texts, languages), strict=True))

    def rows(self, verdicts: Verdicts, tag: Tag | None) -> dict[int, Theme]:
        """By theme, for the documents that have a verdict. The commonest theme is first."""
        tagged, whole = _tagged(verdicts, tag), self._selection(verdicts).whole
        tallies, rows, quoted = self._selection(tagged).themes, {}, set[str]()
        for theme, raised in sorted(self._raised(tagged).items(), key=lambda x: -len(x[1])):
            name, tally, offered = self.names[theme], tallies[theme], self._offered(raised, tagged)
            chosen = quotations(offered, tally, name, [tag] if tag else [], quoted)
            if quotes := [offered[place].text for place in chosen]:
                quoted.update(quotes)
                rows[theme] = Theme(
                    self.topic.name,
                    name,
                    len(raised),
                    round(len(raised) / len(tagged), 4),
                    round(tally.balance, 4),
                    _mean(verdicts[number].scored.sp_score for number in raised),
                    _mean(self._documents[number].stars for number in raised),
                    round(impact(tally, whole), 4),
                    quotes,
                )
        return rows

    def changed(self, verdicts: Verdicts, tag: Tag | None, since: datetime) -> list[Theme]:
        """Each row describes the documents from `since` on, and quotes earlier ones if need be."""
        sides: tuple[Verdicts, ...] = ({}, {})
        for number, verdict in verdicts.items():
            if time := self._documents[number].time:
                sides[time >= since][number] = verdict
        before, after = (self._selection(_tagged(side, tag)) for side in sides)
        earlier, later = (self.rows(side, tag) for side in sides)
        found = []
        for theme, effect, was, now, clear, _ in changes(before, after):
            if theme in earlier and theme not in after.themes:
                gone = earlier[theme]
                later[theme] = Theme(gone.topic, gone.theme, 0, 0, 0, None, None, 0, gone.quotes)
            if clear and theme in later:
                old, new = (side.themes.get(theme, Tally()) for side in (before, after))
                is_thin = min(old.documents, new.documents) < THIN
                tone = None if is_thin else round(new.balance - old.balance, 4)
                moved = Change(round(now - was, 4), tone, round(effect, 4))
                found.append(msgspec.structs.replace(later[theme], change=moved))
        return found

    def _raised(self, numbers: Iterable[int]) -> dict[int, dict[int, Mention]]:
        raised: dict[int, dict[int, Mention]] = defaultdict(dict)
        for number in numbers:
            for mention in self.mentions[number]:
                raised[mention.theme][number] = mention
        return raised

    def _selection(self, verdicts: Verdicts) -> Selection:
        return Selection.of(
            [(v.scored.polarity, [m.theme for m in self.mentions[n]]) for n, v in verdicts.items()]
        )

    def _offered(self, raised: dict[int, Mention], verdicts: Verdicts) -> list[Candidate]:
        typical = nlargest(_CANDIDATES, raised, key=lambda number: raised[number].typical)
        return [Candidate(verdicts[n].scored, raised[n].start, raised[n].end) for n in typical]


def _tagged(verdicts: Verdicts, tag: Tag | None) -> Verdicts:
    return {number: each for number, each in verdicts.items() if not tag or tag in each.tags}


def _mean(ratings: Iterable[float | None]) -> float | None:
    given = [rating for rating in ratings if rating is not None]
    return round(fmean(given), 3) if given else None


def per_document(
    documents: Sequence[Document], topics: Sequence[Topic]
) -> Iterator[DocumentThemes]:
    """Under several topics, a document has the themes of each."""
    members: dict[str, list[int]] = defaultdict(list)
    for number, matches in enumerate(Matcher(topics).match(documents) if topics else []):
        for match in matches:
            members[match.topic.name].append(number)
    found = [TopicThemes(topic, documents, members[topic.name]) for topic in topics]
    found = found or [TopicThemes(Topic(ALL), documents, range(len(documents)))]
    for number, document in enumerate(documents):
        names = (each.names[m.theme] for each in found for m in each.mentions.get(number, ()))
        yield DocumentThemes(document.id, list(dict.fromkeys(names)))


def per_theme(
    documents: Sequence[Document],
    topics: Sequence[Topic],
    analyser: Analyser,
    tag: Tag | None = None,
    since: datetime | None = None,
) -> Iterator[Theme]:
    """A `tag` narrows the figures, and leaves the themes as they are."""
    verdicts = _verdicts(documents, topics, analyser)
    for topic in topics or [Topic(ALL)]:
        own = verdicts[topic.name]
        themes = TopicThemes(topic, documents, own)
        yield from themes.changed(own, tag, since) if since else themes.rows(own, tag).values()


def _verdicts(
    documents: Sequence[Document], topics: Sequence[Topic], analyser: Analyser
) -> dict[str, Verdicts]:
    verdicts: dict[str, Verdicts] = defaultdict(dict)
    matcher, work = Matcher(topics), batches(documents, lambda d: len(d.text), BATCH_CHARACTERS)
    analyses = (a for batch in work for part in analysed(batch, analyser, matcher) for a in part)
    for number, analysis in enumerate(analyses):
        polarities = {ALL: analysis.polarity} | {o.topic: o.polarity for o in analysis.opinions}
        scored = Scored.of(documents[number], analysis, None)
        for topic, polarity in polarities.items():
            verdicts[topic][number] = Verdict(scored._replace(polarity=polarity), analysis.tags)
    return verdicts

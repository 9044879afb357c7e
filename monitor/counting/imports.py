"""Which document a row of a file is, where its id does not say.

Two exports may both be numbered from 1, and rows with no id have one derived from their content.
One row seldom shows which is the case, so the rows of an import are judged together.
"""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, time, timedelta

import msgspec
from msgspec.structs import replace

from windvane.models.document import ALIAS, Document
from windvane.monitor.clock import DAY, to_millis
from windvane.monitor.counting.identity import FORMAT_1_LOG, Entry, content_of, digest

_ROW_NUMBER = re.compile(r"\D{0,12}\d{1,7}")
_DERIVED_ID = re.compile(r"[0-9a-f]{24}-\d+")
_COLUMNS = ("title", "time", "item", "url", "author", "stars", "target", "updated")
_ANOTHER_EXPORT = 3
"""So many rows that differ from those with their ids, and they are not just edits."""
_COMMONPLACE_BYTES = 20
"""A shorter text may well be written by two people: four words, or six Chinese characters."""
_MINUTE = timedelta(minutes=1)
_LEAST_OVERLAP = 0.05


class Overlap(msgspec.Struct, omit_defaults=True):
    """What an import's rows have had in common with earlier ones, so far."""

    same: int = 0
    """Rows that say what the known row of their id says."""
    different: int = 0
    """Numbered rows that say something else, at another time or by another author."""
    renumbered: bool = False
    """Some of its rows have been set apart before."""
    later: int = 0
    """Those of the `different` that are dated far from the known row."""
    moved: int = 0
    """Rows that are known under another number, while another row is known under theirs."""
    gained_dates: bool = False
    """Some of its rows were known with no date."""
    rows: int = 0
    distinctive: int = 0
    distinctive_same: int = 0

    @property
    def is_another_export(self) -> bool:
        unrelated = self.different >= max(_ANOTHER_EXPORT if self.same else 2, self.same)
        return unrelated or max(self.later, self.moved) >= _ANOTHER_EXPORT

    @property
    def repeats_a_file(self) -> bool:
        if self.distinctive:
            return self.distinctive_same >= _LEAST_OVERLAP * self.distinctive
        return 2 * self.same >= self.rows


class Known(msgspec.Struct):
    entry: Entry
    id: str
    stored: Callable[[], Document | None]
    """The version that counts, with no time if it came with none. None if its text has gone."""


LookUp = Callable[[str | None, str], Known | None]
"""What is known under a source and an id."""


def candidates(row: Document) -> list[str]:
    """Every id under which the row may be known."""
    assert row.provenance and row.id
    others = _ids_apart(row) if _is_numbered(row) else row.provenance.aliases
    return [row.id, *others, *row.provenance.former, *filter(None, [row.provenance.twin])]


def is_derived(row: Document) -> bool:
    """Its file gave it no id."""
    return bool(row.provenance and row.provenance.aliases)


def lasting_aliases(row: Document, so_far: Overlap) -> list[str]:
    """The ids under which a row that may count under another is to be found from now on."""
    assert row.provenance and row.id
    aliases = [a for a in (*row.provenance.aliases, row.provenance.twin) if a.startswith(ALIAS)]
    return aliases if so_far.moved else [row.id, *aliases]


def identify(rows: Sequence[Document], known: LookUp, so_far: Overlap) -> list[str]:
    """The id under which each of an import's rows counts."""
    found = [known(row.source, row.id or "") for row in rows]
    by_id = list(found)
    _match_former(rows, known, found)
    _match_aliases(rows, known, found)
    _match_undated(rows, known, found, so_far)
    _match_twins(rows, known, found, so_far)
    for row, earlier in zip(rows, found, strict=True):
        _observe(row, earlier, known, so_far)
    return [
        _numbered_id(row, earlier, known, so_far)
        if _is_numbered(row) and earlier is its_own
        else _id(row, earlier, so_far)
        for row, earlier, its_own in zip(rows, found, by_id, strict=True)
    ]


def with_columns_of(stored: Document, row: Document) -> Document:
    """A row of an export with fewer columns takes nothing away from the same text."""
    kept = {name: getattr(stored, name) for name in _COLUMNS if getattr(row, name) is None}
    if _at_one_time(row, stored):
        kept["time"] = max(filter(None, [row.time, stored.time]))
    return replace(row, **kept, fields=stored.fields | row.fields)


def _match_former(rows: Sequence[Document], known: LookUp, found: list[Known | None]) -> None:
    """A migrated row is still itself where more of its file is read than was then."""
    for position, row in enumerate(rows):
        assert row.provenance
        for id in () if found[position] else row.provenance.former:
            if (earlier := known(row.source, id)) and earlier.entry.first.log == FORMAT_1_LOG:
                entry = earlier.entry
                if not entry.wording or digest(row.text) in (entry.wording, *entry.earlier):
                    found[position] = earlier
                    break


def _match_aliases(rows: Sequence[Document], known: LookUp, found: list[Known | None]) -> None:
    """A row that has gained or lost a column is the one that no other row has matched."""
    taken = {earlier.id for earlier in found if earlier}
    for position, row in enumerate(rows):
        assert row.provenance
        for alias in () if found[position] else row.provenance.aliases:
            if earlier := _unclaimed(row, known(row.source, alias), taken):
                found[position] = earlier
                taken.add(earlier.id)
                break


def _match_undated(
    rows: Sequence[Document], known: LookUp, found: list[Known | None], so_far: Overlap
) -> None:
    """Rows that have gained a date. A short text is one only if longer ones show that they are."""
    taken = {earlier.id for earlier in found if earlier}
    twins = {
        position: twin
        for position, row in enumerate(rows)
        if row.provenance and row.provenance.twin and is_derived(row) and not found[position]
        if (twin := _unclaimed(row, known(row.source, row.provenance.twin), taken))
        if (stored := twin.stored()) and stored.time is None
    }
    so_far.gained_dates |= not all(_is_short(rows[position]) for position in twins)
    for position, twin in twins.items() if so_far.gained_dates else ():
        found[position] = twin


def _unclaimed(row: Document, earlier: Known | None, taken: set[str]) -> Known | None:
    """A document of the same text, if it may be this row and no other row is it."""
    if earlier is None or earlier.id in taken or _is_own(row, earlier):
        return None
    stored = earlier.stored()
    return earlier if stored is None or _agrees(row, stored) else None


def _match_twins(
    rows: Sequence[Document], known: LookUp, found: list[Known | None], so_far: Overlap
) -> None:
    """A row may be known under another id: it had none, or leading zeros, or its number moved."""
    settled = [e if e and _says_the_same(r, e) else None for r, e in zip(rows, found, strict=True)]
    taken = {earlier.id for earlier in settled if earlier}
    twins = {
        position: twin
        for position, row in enumerate(rows)
        if row.provenance and not is_derived(row) and not settled[position]
        if (twin := _unclaimed(row, known(row.source, row.provenance.twin), taken))
    }
    telling = [position for position in twins if not _is_commonplace(rows[position])]
    for position in telling:
        earlier, twin = found[position], twins[position]
        if earlier and _is_numbered(rows[position]):
            so_far.moved += earlier.id != twin.id and not twin.id.startswith(f"{earlier.id}@")
    for position, twin in twins.items() if telling else ():
        row = rows[position]
        renamed = _DERIVED_ID.fullmatch(twin.id) or twin.id.lstrip("0") == str(row.id).lstrip("0")
        moved = _is_numbered(row) and so_far.moved >= (1 if row.time else _ANOTHER_EXPORT)
        if moved or (renamed and found[position] is None):
            found[position] = twin


def _observe(row: Document, earlier: Known | None, known: LookUp, so_far: Overlap) -> None:
    same = earlier is not None and _says_the_same(row, earlier)
    if earlier and _is_numbered(row) and not _repeats(row, earlier):
        apart = filter(None, (known(row.source, id) for id in _ids_apart(row)))
        if any(_repeats(row, each) for each in apart):
            so_far.renumbered = True
        else:
            differs, stored = not same and _may_be_another(row, earlier), earlier.stored()
            so_far.different += differs or bool(stored and _shares_only_a_day(row, stored))
            so_far.later += bool(differs and stored and _far_apart(row, stored))
        same = False
    if earlier and same and _is_own(row, earlier):
        return
    distinctive = not _is_commonplace(row)
    so_far.rows += 1
    so_far.same += same
    so_far.distinctive += distinctive
    so_far.distinctive_same += distinctive and same


def _id(row: Document, earlier: Known | None, so_far: Overlap) -> str:
    assert row.provenance and row.id
    if earlier is None:
        return row.id
    if is_derived(row) and _is_commonplace(row) and not _is_own(row, earlier):
        return earlier.id if so_far.repeats_a_file else f"{row.id}@{row.provenance.import_id}"
    return earlier.id


def _numbered_id(row: Document, earlier: Known | None, known: LookUp, so_far: Overlap) -> str:
    """`earlier` has the row's number. There is none if its export has been undone."""
    assert row.provenance and row.id
    apart, further = _ids_apart(row)
    other = known(row.source, apart)
    unrelated = so_far.is_another_export and not so_far.moved
    if earlier and unrelated and _is_commonplace(row) and not _is_own(row, earlier):
        return f"{row.id}@{row.provenance.import_id}" if other else apart

    # 1. It may repeat or edit any document of its number, and most likely one of its own export.
    namesakes = [each for each in (earlier, other, known(row.source, further)) if each]
    namesakes = namesakes[::-1] if so_far.renumbered else namesakes
    matches = [each for each in namesakes if _repeats(row, each)]
    if so_far.renumbered or not so_far.is_another_export:
        matches = matches or [each for each in namesakes if not _may_be_another(row, each)]
    if matches or earlier is None:
        return matches[0].id if matches else row.id

    # 2. Otherwise the rest of its file tells another customer's review from a thorough edit.
    stored = earlier.stored()
    stranger = stored and _has_another_origin(row, stored) and so_far.same <= so_far.different
    if stranger or so_far.renumbered or so_far.is_another_export:
        return further if other else apart
    return earlier.id


def _repeats(row: Document, earlier: Known) -> bool:
    """It has the words of a version that was seen before, and not by chance."""
    seen = _says_the_same(row, earlier) or digest(row.text) in earlier.entry.earlier
    return seen and not _may_be_another(row, earlier)


def _may_be_another(row: Document, earlier: Known) -> bool:
    """Unless it was seen before, or has the known one's origin, or all of its words."""
    wording, entry = digest(row.text), earlier.entry
    if wording == entry.wording and (not _is_short(row) or content_of(row) == entry.content):
        return False
    if (stored := earlier.stored()) is None:
        return not _says_the_same(row, earlier) and wording not in entry.earlier
    if wording == entry.wording:
        return not _at_one_time(row, stored) and _has_another_origin(row, stored, ("author", "url"))
    same_origin = _at_one_time(row, stored) and not _contradicts(row, stored, ("author", "item"))
    added_to = not _is_short(stored) and stored.text in row.text
    return not (same_origin or added_to or wording in entry.earlier)


def _says_the_same(row: Document, earlier: Known) -> bool:
    """Of a text that had gone, format 1 kept only a digest of the whole document."""
    entry = earlier.entry
    if entry.wording or entry.first.log != FORMAT_1_LOG:
        return entry.wording == digest(row.text)
    return content_of(replace(row, id=earlier.id, fields={})) in (entry.content, *entry.earlier)


def _has_another_origin(
    row: Document, stored: Document, names: Sequence[str] = ("author", "item")
) -> bool:
    if _contradicts(row, stored, names):
        return True
    return _far_apart(row, stored) and not (row.author and stored.author)


def _far_apart(row: Document, stored: Document) -> bool:
    """Further than a change of time zone would put them."""
    return bool(
        row.time and stored.time and abs(to_millis(row.time) - to_millis(stored.time)) > DAY
    )


def _at_one_time(row: Document, stored: Document) -> bool:
    """Also if one of them has lost its seconds."""
    if not (row.time and stored.time):
        return False
    earlier, later = sorted([row.time, stored.time])
    return earlier in (later, later.replace(second=0, microsecond=0))


def _agrees(row: Document, stored: Document) -> bool:
    """Of the same text. Another rating is another customer's, unless more than the words agree."""
    one_author = (row.author and stored.author) or (row.time and not _is_short(row))
    names = ("author", "item", "url", "title", *(() if one_author else ("stars",)))
    in_the_minute = row.time and stored.time and abs(row.time - stored.time) < _MINUTE
    return not _contradicts(row, stored, names) and (not in_the_minute or _at_one_time(row, stored))


def _contradicts(row: Document, stored: Document, names: Sequence[str]) -> bool:
    pairs = ((getattr(row, name), getattr(stored, name)) for name in names)
    return any(None not in pair and pair[0] != pair[1] for pair in pairs)


def _shares_only_a_day(row: Document, stored: Document) -> bool:
    """Too little to show that it is the known row: two exports may be of one day."""
    a_day = row.time is not None and row.time == stored.time and row.time.time() == time.min
    return a_day and not row.author and stored.text not in row.text


def _is_own(row: Document, earlier: Known) -> bool:
    return bool(row.provenance and earlier.entry.import_id == row.provenance.import_id)


def _is_commonplace(row: Document) -> bool:
    return not (row.time or row.author or row.url) and _is_short(row)


def _is_short(row: Document) -> bool:
    return len(row.text.encode()) < _COMMONPLACE_BYTES


def _is_numbered(row: Document) -> bool:
    """With `updated`, a row says that it is an edit. With no source, a taken id is refused."""
    if row.updated or not row.source or is_derived(row):
        return False
    return bool(_ROW_NUMBER.fullmatch(row.id or ""))


def _ids_apart(row: Document) -> tuple[str, str]:
    """For a row whose number another export has taken; and for one whose day is taken too."""
    apart = f"{row.id}@{row.time.astimezone(UTC).date() if row.time else digest(row.text).hex()}"
    return apart, f"{apart}@{digest((row.text, row.author)).hex()}"

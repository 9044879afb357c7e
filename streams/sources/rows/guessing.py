"""Which columns of a file hold prose, dates or ratings, where their names do not settle it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from windvane.models.document import DateOrder
from windvane.models.errors import InputError
from windvane.streams.sources.records import Options, Tell, quote
from windvane.streams.sources.rows import paths, times
from windvane.streams.sources.rows.columns import (
    REPLY,
    choose_columns,
    listed,
    named_zone,
    names_a_subject,
)
from windvane.streams.sources.rows.ratings import BLANKS, split_rating
from windvane.streams.sources.rows.validation import checked_time

MOST_COLUMNS = 500
PROSE_WORDS = 3
"""The mean length from which a column may be the text."""
_WRONG_COLUMN = 10
"""So many values with none that can be read, and it is the column that is at fault."""


def _words(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.IGNORECASE).search


# What a column's name suggests.
_TEXT = _words(
    "review|comment|feedback|opinion|think|text|verbatim|[评評][价價论論语語]|意[见見]|反[馈饋]"
)
_NOT_TEXT = _words(r"address|e-?mail|name\W*$|agent$|translat|地址|名[称稱]|姓名|翻[译譯]|[规規]格")
_MAY_BE_REPLY = _words(r"^(?:response|answer|回[应應])$")
_PROS = _words(r"^(?:pros?|[优優][点點])$")
_CONS = _words(r"^(?:cons?|缺[点點])$")
_TIME = _words(
    r"date|time|when|(?:\b|_)(?:on|at|ts)$|submit|creat|posted|publish|日期|[时時][间間]"
)
_WRITTEN = _words("submit|creat|post|publish|review|comment|writ|complet|[评評发發]|提交")
_OTHER_EVENT = _words(
    "order|purchas|check|stay|visit|experience|deliver|ship|start|updat|modif|edit"
    "|下[单單]|[订訂][单單]|[购購][买買]|付款|[发發收][货貨]|入住|更新|修改|追"
)
_NOT_TIME = _words(
    r"version|build|sku|(?:\b|_)id\b|birth|join|regist|scrap|crawl|export|retriev|fetch|expir|生日|注册|[采抓爬][集取]|[导匯]出"
)
_RATING = _words(
    r"(?<![a-z])rat(?:e\b|ed)|rating|stars?(?![a-z])|score|satisf|[评評得打]分|星|[满滿]意"
    r"|\b[01] ?(?:-|–|to) ?(?:5|7|10)\b|out of \d"
)
_OVERALL = _words("overall|total|[总總综綜]")
_NOT_RATING = _words(
    r"sentiment|polarity|label|sp_|opinion|predict|helpful|vote|like[sd]|count|quantity|qty|number"
    r"|(?:\b|_)(?:id|no)\b|average|avg|[数數]量?$|[号號]$|平均"
)
_SCALE = r"(?<![\d.])(100|[12]0|[346-9])(?![\d.]?\d)"
_BEST = re.compile(
    rf"(?:(?<![a-z\d])[01] ?(?:[-–~～到至]|to) ?|out of |(?<!\d)/ ?|[满滿]分){_SCALE}"
    rf"|{_SCALE}(?:分制|(?<=10)分)",
    re.IGNORECASE,
)
_BAND_END = re.compile(r"(?<!\d)\d ?(?:[-–~～到至]|to) ?(10|\d)(?!\d)")

# What a value looks like.
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\W\d_\u3400-\u9fff]+")
_NO_WORDS = re.compile(r"\s*(?:https?://\S*|[\w.+@=/-]+|[{\[]\s*[\"'{].*)\s*", re.ASCII | re.DOTALL)
_LABEL = re.compile(
    r"[好中差][评評]|positive|negative|neutral|[正负負]面|中性|[\d.,]+", re.IGNORECASE
)
_DATE = re.compile(r"(?:19|20)\d\d\D|\D(?:19|20)\d\d|\d[-/]\w+[-/]\d|\d\d\.\d\d\.\d\d")
_CLOCK = re.compile(r"\s*(?:[上下]午)? ?\d\d?:\d\d(?!.*\d{4})")
_CLIENT = re.compile(
    r".*(?:客[户戶]端|网页版|\bfor (?:iphone|ipad|android)|web app).*", re.IGNORECASE
)
_CHANNEL = re.compile(
    r"web|website|e-?mail|sms|app|mobile|desktop|pc|wap|ios|api|import(?:ed)?|organic|invit\w+"
    r"|(?:android|iphone|ipad|huawei|xiaomi|oppo|vivo).*|小程序|手[机機]|[电電][脑腦]|安卓|微博.*weibo.com",
    re.IGNORECASE,
)


def guess(rows: Sequence[dict[str, Any]], options: Options, tell: Tell) -> Options:
    """The options, with what these first rows show. An InputError asks where they leave a doubt."""
    sample = _Sample(rows, options)
    sample.leave_out_lookalikes()
    is_unknown = sample.find_text()
    sample.find_time(tell)
    sample.find_stars(is_unknown, tell)
    sample.refuse_unreadable()
    order = options.date_order or sample.year_first(tell)
    return replace(options, mapping=sample.mapping, scale=sample.scale(), date_order=order)


def is_date(value: str) -> bool:
    return bool(_DATE.search(value)) and _is_time(value)


class _Sample:
    def __init__(self, rows: Sequence[dict[str, Any]], options: Options) -> None:
        self.mapping = dict(options.mapping)
        self._rows, self._options = rows, options
        self._keys = list(dict.fromkeys(key for row in rows for key in row))[:MOST_COLUMNS]
        self._chosen = choose_columns(self._keys, options)
        preset = options.preset.map if options.preset else {}
        self._settled = {
            *options.mapping,
            *(f for f in preset if f in self._chosen or not preset[f]),
        }

    def leave_out_lookalikes(self) -> None:
        """A client or channel is no source, nor is every `kind` or `fields` a document's."""
        ours = self._chosen.get("text") == "text"
        if self._is_open("source") and _mostly(
            lambda value: _CLIENT.fullmatch(value) or (not ours and _CHANNEL.fullmatch(value)),
            self._values(self._chosen["source"]),
        ):
            self._choose("source", "")
        if self._is_open("kind") and not ours:
            kinds = {value.lower() for value in self._values(self._chosen["kind"])}
            if not kinds & {"review", "reviews", "news"}:
                self._choose("kind", "")
        item = self._chosen.get("item", "")
        if self._is_open("item") and names_a_subject(item) and self._holds_ratings(item):
            self._choose("item", "")  # as a hotel's guests rate its `Restaurant`
        time = self._chosen.get("time", "time")
        is_nested = time != "time" and any(isinstance(row.get(time), dict) for row in self._rows)
        if is_nested and self._is_open("time") and not self._values(time):
            self._choose("time", "")  # `find_time` looks within it, as at MongoDB's `$date`
        for field in ("fields", "provenance"):
            if self._is_open(field) and not any(isinstance(r.get(field), dict) for r in self._rows):
                self._choose(field, "")

    def find_text(self) -> bool:
        """Says whether only the content showed it."""
        named = self._chosen.get("text")
        if "text" in self._settled or (named and self._holds_text(named)):
            return False
        lengths = {
            column: _length(self._values(column))
            for column in self._free()
            if column != named and not _NOT_TEXT(column)
        }
        if len(halves := [*filter(_PROS, lengths), *filter(_CONS, lengths)]) == 2:
            lengths[" + ".join(halves)] = sum(map(lengths.pop, halves))
        prose = [c for c, length in lengths.items() if length >= (1 if _TEXT(c) else PROSE_WORDS)]
        prose = _prefer(prose, lambda column: not _MAY_BE_REPLY(column))
        prose = _prefer(prose, lambda column: _TEXT(column) and lengths[column] >= 2)
        longest = max(map(lengths.__getitem__, prose), default=0)
        if prose := [column for column in prose if lengths[column] > longest / 2]:
            both = f", or join them, as in --map 'text={prose[0][:40]} + …'"
            self._choose("text", _only("text", prose, both))
        elif named and _mostly(str.isdecimal, self._values(named)):
            self._choose("text", "")
        return bool(prose)

    def find_time(self, tell: Tell) -> None:
        named = self._chosen.get("time")
        if named and not _mostly(_CLOCK.match, self._values(named)):
            if "time" not in self._settled and not named_zone(named):
                zoned = [c for c in self._dates() if named_zone(c) and not _OTHER_EVENT(c)]
                self._choose("time", zoned[0] if len(zoned) == 1 else None)
            return
        if "time" in self._settled and not named:
            return
        dates = self._dates()
        if self._chosen.get("text") != "text" and self._values(self._chosen.get("updated")):
            dates.append(self._chosen["updated"])
        for preferred in (lambda c: not _OTHER_EVENT(c), _WRITTEN, named_zone, _TIME):
            dates = _prefer(dates, preferred)
        if dates:
            day = _only("time", dates, ", or leave the rows undated with --map time=")
            clocks = [named] if named else self._clocks_beside(day)
            self._choose("time", " + ".join([day, *clocks]))
        elif doubtful := list(filter(self._may_be_time, self._free())):
            tell(
                f"the rows are undated: if {listed(doubtful)} is their time, see --map time=COLUMN"
            )

    def find_stars(self, is_unknown: bool, tell: Tell) -> None:
        if "stars" in self._settled or "stars" in self._chosen:
            return
        columns = [c for c in self._free() if not _NOT_RATING(c) and self._holds_ratings(c)]
        columns = _prefer(columns, _RATING) if is_unknown else list(filter(_RATING, columns))
        columns = _prefer(columns, _OVERALL)
        if len(columns) > 1:
            tell(f"no rating was read: {listed(columns)} may each be it (--map stars=COLUMN)")
        elif columns:
            self._choose("stars", columns[0])

    def refuse_unreadable(self) -> None:
        """Once, in place of each of its rows."""
        for field, what, reads in (("stars", "ratings", split_rating), ("time", "times", _reads)):
            values = self._values(column := self._chosen.get(field))
            if len(values) >= _WRONG_COLUMN and not any(map(reads, values)):
                raise InputError(
                    f"the column {quote(column)} holds no {what} (it begins {quote(values[0])}): "
                    f"name another with --map {field}=COLUMN, or none with --map {field}="
                )

    def year_first(self, tell: Tell) -> DateOrder | None:
        """Rows have more different days than years, which shows the end that holds the year."""
        preset, values = self._options.preset, self._values(self._chosen.get("time"))
        if (preset and preset.date_order) or not _mostly(times.short_date, values):
            return None
        dates = [value for value in values if times.possible_orders(value)] or values
        short = filter(None, map(times.short_date, values))
        firsts, months, lasts = (len(set(numbers)) for numbers in zip(*short, strict=True))
        if firsts >= lasts or not all(_is_time(date, "ymd") for date in dates):
            return None
        if lasts < max(3 * firsts, months):  # as with one day of each month, over some years
            raise InputError(
                f"cannot tell the year from the day in {quote(dates[0])}: "
                "give --date-order ymd, --date-order dmy or --date-order mdy"
            )
        tell("dates are year first (--date-order overrules)")
        return "ymd"

    def scale(self) -> float | None:
        """One stray 7 is a bad row. Many say that the ratings are out of 10."""
        column, preset = self._chosen.get("stars"), self._options.preset
        if self._options.scale or not column or (preset and preset.scale):
            return self._options.scale
        if best := _named_scale(column):
            return best
        ratings = filter(None, map(split_rating, set(self._values(column))))
        if all(given <= 5 or own_best for given, own_best in ratings):
            return None
        numbers = [rating[0] for rating in map(split_rating, self._values(column)) if rating]
        if sum(10 < number <= 100 for number in numbers) > max(1, len(numbers) / 2):
            return 100
        over = sum(5 < number <= 10 for number in numbers)
        if over > max(1, len(numbers) / 5) or over > len(numbers) / 2 > 0.5:
            return 10
        if over > max(2, len(numbers) / 50):
            raise InputError(
                f"{over} of the first {len(numbers)} ratings in {quote(column)} are over 5: "
                "give --scale 10, or --scale 5 to reject those rows"
            )
        return None

    def _is_open(self, field: str) -> bool:
        return field in self._chosen and field not in self._settled

    def _choose(self, field: str, column: str | None) -> None:
        if column is not None:
            self.mapping[field] = self._chosen[field] = column

    def _free(self) -> list[str]:
        """The columns, and the paths in nested values, that no field has taken."""
        wanted = self._chosen.values()
        taken = {
            *wanted,
            *(column for one in wanted for column in paths.columns_in(one, self._keys)),
        }
        leaves = (leaf for row in self._rows[:50] for leaf in paths.leaves(row))
        found = dict.fromkeys(path for path, value in leaves if not isinstance(value, (dict, list)))
        return [c for c in found if c not in taken and not REPLY.search(c)][:MOST_COLUMNS]

    def _values(self, column: str | None) -> list[str]:
        if not column:
            return []
        get = paths.getter(column)
        found = (row[column] if column in row else get(row) for row in self._rows)
        texts = (str(v)[:500].strip() for v in found if not isinstance(v, (dict, list, bool)))
        return [text for text in texts if len(text) > 4 or text.lower() not in BLANKS]

    def _holds_text(self, column: str) -> bool:
        """Not where it holds a label (好评), a count or an object."""
        if column == "text":
            return True
        if all(isinstance(row.get(column), (dict, list)) for row in self._rows):
            return False
        return not _mostly(_LABEL.fullmatch, self._values(column))

    def _dates(self) -> list[str]:
        """A number is a time only under a name that says so."""
        return [
            column
            for column in self._free()
            if not _NOT_TIME(column)
            and _mostly(_is_time if _TIME(column) else is_date, self._values(column)[:20])
        ]

    def _may_be_time(self, column: str) -> bool:
        """By its name alone, or by numbers that a spreadsheet would show as dates."""
        values = self._values(column)[:20]
        is_named = _TIME(column) and _WRITTEN(column) and values
        return not _NOT_TIME(column) and bool(is_named or _mostly(_is_time, values))

    def _clocks_beside(self, day: str) -> list[str]:
        if any(":" in value for value in self._values(day)):
            return []
        at = self._keys.index(day) + 1 if day in self._keys else len(self._keys)
        return [c for c in self._keys[at : at + 1] if _mostly(_CLOCK.match, self._values(c))]

    def _holds_ratings(self, column: str) -> bool:
        values = self._values(column)
        numbers = [rating[0] for rating in map(split_rating, values) if rating]
        if not numbers or len(numbers) < 0.9 * len(values):
            return False
        if not _RATING(column):
            counts_rows = numbers == list(range(1, len(numbers) + 1))
            return set(numbers) <= {1, 2, 3, 4, 5} and len(set(numbers)) > 1 and not counts_rows
        if best := _named_scale(column):
            return max(numbers) <= best
        may_be_votes = column.lower().endswith("score")
        return max(numbers) <= 10 and not (may_be_votes and min(numbers) < 1)


def _named_scale(column: str) -> float | None:
    """Not the end of its lowest band, as in `Score (0-6 low, 7-10 high)`."""
    if not (found := _BEST.search(column)):
        return None
    best = float(found[1] or found[2])
    return None if any(float(end) > best for end in _BAND_END.findall(column)) else best


def _length(values: list[str]) -> float:
    """The mean number of words, counting a value that is repeated, as a product's name is, once."""
    prose = (v for v in set(values) if not (_NO_WORDS.fullmatch(v) or _LABEL.fullmatch(v)))
    words = [len(_WORD.findall(value)) for value in prose if len(value) > 40 or not is_date(value)]
    return fmean(words) * len(words) / len(values) if words else 0


def _is_time(value: str, order: DateOrder | None = None) -> bool:
    try:
        order = order or next(iter(times.possible_orders(value)), None)
        return checked_time(times.read_time(value, order=order), Options()).year >= 1990
    except InputError:
        return False


def _reads(value: str) -> bool:
    """As a time, be it one that is out of range, or whose order is yet to be settled."""
    try:
        return bool(value == "0" or times.possible_orders(value) or times.read_time(value))
    except InputError:
        return bool(times.short_date(value))


def _mostly(test: Callable[[str], object], values: list[str]) -> bool:
    allowed = len(values) // 3
    for value in values:
        if not test(value) and (allowed := allowed - 1) < 0:
            return False
    return bool(values)


def _prefer(columns: list[str], test: Callable[[str], object]) -> list[str]:
    return list(filter(test, columns)) or columns


def _only(field: str, columns: list[str], otherwise: str) -> str:
    if len(columns) > 1:
        raise InputError(
            f"{listed(columns)} may each hold the {field}: choose with --map {field}=COLUMN"
            + otherwise
        )
    return columns[0]

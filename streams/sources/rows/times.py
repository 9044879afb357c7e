"""Times as people and their programs write them. dateutil reads all but ISO 8601 and numbers."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache, partial
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from windvane.models.document import DateOrder
from windvane.models.errors import InputError
from windvane.streams.sources.records import quote

CHINA = timezone(timedelta(hours=8))
CHICAGO = timezone(timedelta(hours=-6))

FIRST: dict[DateOrder, str] = {"dmy": "day", "mdy": "month", "ymd": "year"}

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NUMBER = re.compile(r"(?!(?:19|20)\d\d[01]\d[0-3]\d(?:\d{4}|\d{6})?$)\d+(?:[.,]\d+)?")
_YEAR_LAST = re.compile(
    r"\D*+(?:\d\d?:[\d:.]++\D*+)?"  # a weekday or a clock may come first
    r"(?P<date>(?P<first>\d\d?)[-/. ] ?(?P<second>\d\d?)"
    r"(?:[-/.] ?| (?!\d\d:))(?P<last>\d{4}|\d\d))(?!\d)"
)
_CLOCK = re.compile(
    r"(?<![\d+-])(\d\d?)[:：时時点點](?:(\d\d?)(?:[:：分](?:(\d\d?(?:\.\d+)?)秒?)?)?)?"
    r"(?:\s?([AaPp])\.?[Mm]\b\.?)?"
)
_MIDNIGHT = " 00:00 "
_HALVES = {"上午": "A", "早上": "A", "凌晨": "A", "中午": "N", "下午": "P", "晚上": "E"}
"""Before noon, around noon, after noon, and in the evening, which runs on past midnight."""
_FOR_DATEUTIL = [
    (re.compile(r" ?[年月] ?"), "-"),
    (re.compile(rf"(?:星期|周|週).|[日号號]|{'|'.join(_HALVES)}|T(?={_MIDNIGHT})"), " "),
    # Brackets just after the clock may hold its zone. Any others hold a remark.
    (re.compile(rf"(?<={_MIDNIGHT}) *\(((?:[A-Z]{{2,3}}T|UTC|MSK)(?: ?[+-][\d:]+)?)\)$"), r"\1"),
    # It reads GMT+8 as POSIX does, eight hours west; people mean east.
    (re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|\([^()]*\)$|^Reviewed in .* on "), ""),
]
_HOURS_EAST = {
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "UT": 0,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "IST": 5.5,
    "HKT": 8,
    "SGT": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
}


def find_zone(name: str | None) -> tzinfo:
    """The zone of this IANA name; with none, the machine's."""
    try:
        if name:
            return ZoneInfo(name)
        import tzlocal

        return tzlocal.get_localzone()
    except (ZoneInfoNotFoundError, ValueError, OSError):
        which = repr(name) if name else "on this machine"
        raise InputError(
            f"unknown time zone {which}: give --timezone a name such as Asia/Taipei or UTC"
        ) from None


def read_time(value: str, zone: tzinfo = UTC, order: DateOrder | None = None) -> datetime:
    """A time with its zone. A bare date is that day's first moment in `zone`.

    >>> read_time("2024年3月17日 下午3:41").isoformat()
    '2024-03-17T15:41:00+00:00'
    """
    try:
        try:
            time = datetime.fromisoformat(value) if value[4:5] == "-" else None
        except ValueError:
            time = None  # such as 2024-3-17 9:41
        time = time or _parse(value, zone, order)
        return time if time.tzinfo else time.replace(tzinfo=zone)
    except InputError:
        raise
    except (ValueError, ArithmeticError):
        raise InputError(
            f"cannot read the time {quote(value)}: write it like 2024-03-17T09:41:00+08:00"
        ) from None


def possible_orders(value: object) -> list[DateOrder]:
    """How a date that ends in its year can be read. Empty where the order makes no difference.

    >>> possible_orders("17/3/2024"), possible_orders("4/3/2024"), possible_orders("2024-03-04")
    (['dmy'], ['dmy', 'mdy'], [])
    """
    if not isinstance(value, str) or not (date := _YEAR_LAST.match(value)):
        return []
    first, second = int(date["first"]), int(date["second"])
    months: dict[DateOrder, int] = {"dmy": second, "mdy": first}
    return [] if first == second else [order for order, month in months.items() if month <= 12]


def short_date(value: str) -> tuple[int, ...] | None:
    """The numbers of a date in which the year may stand at either end.

    >>> short_date("24/03/17 09:41"), short_date("24/03/2017")
    ((24, 3, 17), None)
    """
    if (date := _YEAR_LAST.match(value)) and _may_be_year_first(date):
        return tuple(map(int, date.group("first", "second", "last")))
    return None


def zone_abbreviated(column: str, own: tzinfo) -> tzinfo | None:
    """Of `Date (PST)`. If that is a name of the reader's own zone, its summer time holds too."""
    for name in re.findall(r"(?<![A-Za-z])[A-Z]{3,4}(?![A-Za-z])", column):
        if name in _HOURS_EAST or name == "CST":
            return own if _own_offset(own, name) is not None else _named(own, name, None)
    return None


def _may_be_year_first(date: re.Match[str]) -> bool:
    return len(date["first"]) == 2 and int(date["second"]) <= 12 and 0 < int(date["last"]) <= 31


def _parse(text: str, zone: tzinfo, order: DateOrder | None) -> datetime:
    if len(text) > 80:
        raise ValueError(text)
    if ":" not in text and _NUMBER.fullmatch(text):
        return _from_number(float(text.replace(",", ".")))
    if not (clock := _CLOCK.search(text)):
        return _day(text, zone, order)
    # The clock is taken out, so that dateutil is asked once for each day and not for each row.
    before, hour, after = text[: clock.start()], int(clock[1]), text[clock.end() :]
    minute, second = int(clock[2] or 0), float(clock[3] or 0)
    if hour > 23 or minute > 59 or second > 60:
        raise ValueError(text)
    half = clock[4] or _HALVES.get(before.rstrip()[-2:]) or _HALVES.get(after.lstrip()[:2], "")
    half = half.upper()
    if half == "A" and hour == 12:
        hour = 0
    elif half == "E" and (hour < 5 or hour == 12):
        hour = 24 + hour % 12
    elif (half in ("P", "E") and hour < 12) or (half == "N" and hour < 3):
        hour += 12
    day = _day(f"{before}{_MIDNIGHT}{after}", zone, order)
    return day + timedelta(0, hour * 3600 + minute * 60 + second)


def _order(date: re.Match[str], order: DateOrder | None) -> DateOrder:
    orders = possible_orders(text := date["date"])
    if order:
        if not (_may_be_year_first(date) if order == "ymd" else order in orders or not orders):
            first = FIRST[order]
            raise InputError(f"the time {quote(text)} does not fit: dates are read {first} first")
        return order
    if len(orders) > 1:
        raise InputError(
            f"cannot tell the day from the month in {quote(text)}, and no other row settles it: "
            "give --date-order dmy or --date-order mdy"
        )
    return orders[0] if orders else "dmy"


def _from_number(number: float) -> datetime:
    """Spreadsheet days, or seconds since 1970 and their thousandths: the ranges never overlap."""
    if 25_569 <= number < 100_000:
        return datetime.fromisoformat("1899-12-30") + timedelta(seconds=round(number * 86_400))
    if not 1e8 <= number < 1e20:
        raise ValueError(number)
    while number >= 1e11:
        number /= 1000
    return _EPOCH + timedelta(seconds=number)


@lru_cache(maxsize=2**14)
def _day(text: str, zone: tzinfo, order: DateOrder | None) -> datetime:
    from dateutil import parser

    date = _YEAR_LAST.match(text)
    first = _order(date, order) if date else "ymd" if "年" in text else None
    for pattern, replacement in _FOR_DATEUTIL:
        text = pattern.sub(replacement, text)
    no_year = datetime.fromisoformat("0004-01-01")
    time = parser.parse(
        text,
        default=no_year,
        dayfirst=first == "dmy",
        yearfirst=first == "ymd",
        tzinfos=partial(_named, zone),
    )
    if time.year == no_year.year:
        raise ValueError(text)
    return time if time.tzinfo else time.replace(tzinfo=zone)


def _named(own: tzinfo, name: str | None, offset: int | None) -> tzinfo | None:
    """CST and IST each name several zones, of which the reader's own comes first."""
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name is None:
        return None
    if name == "CST":
        return CHINA if datetime.now(own).utcoffset() == timedelta(hours=8) else CHICAGO
    if (east := _own_offset(own, name)) is not None:
        return timezone(east)
    if name not in _HOURS_EAST:
        raise ValueError(name)
    return timezone(timedelta(hours=_HOURS_EAST[name]))


def _own_offset(own: tzinfo, name: str) -> timedelta | None:
    seasons = (datetime(2024, month, 1, tzinfo=own) for month in (1, 7))
    return next((local.utcoffset() for local in seasons if local.tzname() == name), None)

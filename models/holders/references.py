"""Says who is meant by a surname or a pronoun, from the rest of the text, where that is safe."""

import re
from collections import defaultdict
from functools import cached_property, lru_cache

from windvane.models.holders.apposition import NEXT_WORD, WORD, with_apposition
from windvane.models.holders.attribution import Span
from windvane.models.holders.chinese_names import find_name, names_someone
from windvane.models.holders.english_names import is_class, is_title
from windvane.models.holders.english_words import DATES, LEGAL_FORMS, MEN, OPENERS, PARTICLES, WOMEN
from windvane.models.holders.firms import describes_a_firm, last_firm, opening_body
from windvane.models.holders.joint import speakers
from windvane.models.holders.names import Name, has_han, tidy
from windvane.models.holders.report import Report
from windvane.models.text.fold import fold

_REACH = 3
"""How many sentences back a pronoun may look."""
_SINGULAR = {
    **dict.fromkeys(["he", "his", "him", "他"], "m"),
    **dict.fromkeys(["she", "her", "她"], "f"),
}
_GENDERED = re.compile(
    r"(?P<m>\b(?:Mr|Sir|Lord)\b|先生)|(?P<f>\b(?:Mr?s|Miss|Lady)\b|女士|小姐|太太)"
)
_HONORIFIC = r"(?:Mrs?|Ms|Dr|Prof|Sen|Rep|Gov)\. "
# Looking ahead for a capital halves the cost of searching a whole article.
_RUN = re.compile(rf"(?=[A-Z])(?:{_HONORIFIC})?{WORD}{NEXT_WORD}+")
_DESCRIBED = re.compile(r"[Tt]he (?:[A-Z][a-z]+ |vice |prime ){0,2}([A-Za-z]+)")
_TITLE_AND_NAME = re.compile(rf"\b([A-Za-z]+)(?=\.? ({WORD}{NEXT_WORD}*))")
_TITLES_IN_FULL = {"sen": "senator", "gov": "governor", "prof": "professor", "dr": "doctor"}
_BEFORE_SURNAME = re.compile(rf"({WORD} and )?({WORD})\.? (?:[A-Z]\. )?$")
_BEFORE_RELATIVE = re.compile(rf"( (?:of|for|at|in) (?:the )?)?((?:{WORD}\.? )*{WORD}),? $")
_NOT_GIVEN_NAMES = OPENERS | DATES | {"today", "both", "what", "says", "said", "asked"}
_NEW_PHRASE = re.compile("(?:his|her|its|their|the|other) ")
_GOES_ON = re.compile(r" (?:also|then|later|further|add|continued|went on)|[还還又也接继繼补補]")
_SAYING = re.compile("sa(?:id|ys)|add(?:ed|s)|warn(?:ed|s)|denie[ds]|admit(?:ted|s)|declined")
_CAPITAL_WITHIN = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_QUOTATION_MARK = re.compile("[\"“”]|''")
_LONE_CAPITAL = re.compile(r"[A-Z][a-z]+(?=$| [a-z])")
_TITLED_SURNAME = re.compile("(.)(?:先生|女士|小姐|教授|博士|医师|医生|律师|老师|主任|.长)")


class References:
    """Is asked about one text's holders in their order."""

    def __init__(self, text: str, sentences: list[Span], first_sentence: int) -> None:
        self._text, self._sentences, self._first_sentence = text, sentences, first_sentence
        self._speakers: dict[int, list[Name | None]] = defaultdict(list)
        self._genders: dict[str, str] = {}
        self._roles: dict[str, str] = {}
        self._owners: dict[str, tuple[set[str], str | None]] = {}
        self._chinese_names: dict[str, set[str]] = defaultdict(set)

    def names(self, report: Report) -> list[Name]:
        """One for each who speaks, and none if the holder names nobody."""
        sentence = report.sentence - self._first_sentence
        if names := self._joint(speakers(self._text, report)):
            self._speakers[sentence] += names
            return names
        name = self._name(report, sentence)
        self._speakers[sentence].append(name)
        return [name] if name else []

    def _name(self, report: Report, sentence: int) -> Name | None:
        written = self._text[report.start : report.end]
        word = fold(written)
        if word in _SINGULAR:
            goes_on = bool(_GOES_ON.match(self._text, report.end))
            name = self._antecedent(sentence, _SINGULAR[word], goes_on)
        elif word == "it":
            name = self._body_before(sentence, report)
        elif describes_a_firm(written):
            firm = last_firm(self._text, report.start, self._is_person)
            name = _as_body(firm) or tidy(written)
        elif written == "who":
            before = _BEFORE_RELATIVE.search(self._text[max(report.start - 60, 0) : report.start])
            name = self._in_full(tidy(before[2])) if before and not before[1] else None
        elif report.role:
            name = self._in_full(tidy(written))
            name = name and Name(name.text, True, report.role)
        else:
            name = tidy(written)
            if name and not name.vague:
                name = self._in_full(tidy(self._in_true_case(written)))
            name = name and with_apposition(self._text, report, name)
            if name and not name.personal:
                name = self._titled(written) or name
        name = None if name and name.vague else name
        if name and name.personal:
            self._remember(name, written)
            name = Name(name.text, True, self._roles.get(name.text, name.role))
        return name

    def as_written(self, name: Name) -> str:
        """A Chinese name in the script of this text."""
        at = self._folded.find(fold(name.text)) if has_han(name.text) else -1
        return name.text if at < 0 else self._text[at : at + len(name.text)]

    @cached_property
    def _folded(self) -> str:
        return fold(self._text)

    def _in_true_case(self, written: str) -> str:
        """A first word loses its capital if the text has it elsewhere, and only without one."""
        word = _LONE_CAPITAL.match(written)
        if not word or word[0].lower() in OPENERS:
            return written
        common = f" {word[0].lower()} " in self._text and word[0] not in self._proper_words
        return written[0].lower() + written[1:] if common else written

    @cached_property
    def _proper_words(self) -> set[str]:
        return set(_CAPITAL_WITHIN.findall(self._text))

    def _joint(self, parts: list[str]) -> list[Name]:
        """Those with names in "Wu and Lin" or "Wu and her lawyers", but not "Marks and Spencer"."""
        if len(parts) < 2:
            return []
        names = [self._in_full(tidy(part)) for part in parts]
        if not (first := names[0]) or first.vague:
            return []
        apart = has_han(first.text) or _NEW_PHRASE.match(parts[-1]) or all(map(is_class, parts))
        if not (apart or self._are_two(parts)):
            if not (_is_full_name(first) and _ends_in(parts[0], first)):
                return []
            names = [name for name in names if _is_full_name(name) or name is names[-1]]
        owned = ("his ", "her ", "its ", "their ")
        names = names[:1] if parts[-1].startswith(owned) else names
        return list({name.text: name for name in names if name and not name.vague}.values())

    def _are_two(self, parts: list[str]) -> bool:
        """Whether "Acme and Bolt" are: one has a legal form, or stands alone somewhere."""
        if parts[0].rpartition(" ")[2].lower().rstrip(".") in LEGAL_FORMS:
            return True
        together = self._text.count(" and ".join(parts))
        single = len(set(parts)) == 2 and all(re.fullmatch(WORD, part) for part in parts)
        return single and any(self._text.count(part) > together for part in parts)

    def _is_person(self, written: str) -> bool:
        """As far as the text shows: "Acme" and "Goldman Sachs" only look like people's names."""
        name = self._in_full(tidy(written))
        if not (name and name.personal):
            return False
        known = name.role or name.text in self._genders or _gender(name.text)
        return bool(known or (" " in name.text and " " not in written))

    def _body_before(self, sentence: int, report: Report) -> Name | None:
        """Acme, for "it" in "Acme recalled the kettle. It said…"."""
        if not (
            sentence and _SAYING.fullmatch(self._text, report.operator_start, report.operator_end)
        ):
            return None
        if self._text[self._sentences[sentence][0] : report.start].strip():
            return None
        before = self._text[slice(*self._sentences[sentence - 1])]
        return _as_body(opening_body(before, self._is_person))

    def _remember(self, name: Name, written: str) -> None:
        if gender := _gender(written):
            self._genders[name.text] = gender
        if name.role and not is_title(name.role):
            self._roles[name.text] = name.role
        if has_han(name.text) and not _TITLED_SURNAME.fullmatch(name.text):
            surname = name.text.rpartition("·")[2] if "·" in name.text else name.text[0]
            self._chinese_names[surname].add(name.text)

    def _in_full(self, name: Name | None) -> Name | None:
        """Ana Wu for "Wu", and 吴安娜 for 吴教授, if the text has no other person of that name."""
        if name is None or name.vague:
            return name
        if " " in name.text and name.text.split()[0].lower() not in PARTICLES:
            return name
        if titled := _TITLED_SURNAME.fullmatch(name.text):
            known = self._chinese_names[titled[1]] if name.personal else set()
        elif has_han(name.text):
            known = self._chinese_names[name.text]
        else:
            known = self._full_names.get(_surname(name.text), set())
        if len(known) > 1 and not has_han(name.text):
            known = self._known_by_surname(known, name)
        return Name(next(iter(known)), True, name.role) if len(known) == 1 else name

    def _known_by_surname(self, family: set[str], name: Name) -> set[str]:
        """A writer who has begun to call someone "Wu" names any other Wu in full, or as "Mr Wu"."""
        surname = _surname(name.text)
        if surname not in self._owners:
            self._owners[surname] = self._first_called(family, surname)
        named, gender = self._owners[surname]
        return named if len(named) == 1 and _gender(name.role) in (None, gender) else family

    def _first_called(self, family: set[str], surname: str) -> tuple[set[str], str | None]:
        """Who is named in full before the surname first stands alone, and its gender there."""
        named: set[str] = set()
        for use in re.finditer(re.escape(surname).replace("'", "['’]") + r"\b", self._text):
            before = _BEFORE_SURNAME.search(self._text[max(use.start() - 50, 0) : use.start()])
            partner, given = before.groups() if before else (None, "")
            if fuller := {name for name in family if name.split()[0] == given}:
                named |= family if partner else fuller  # "Ana and Bo Wu"
            elif named:
                return named, _gender(given)
        return family, None

    def _titled(self, written: str) -> Name | None:
        """Jane Doe for "the mayor", if she alone is introduced as Mayor Jane Doe."""
        described = _DESCRIBED.fullmatch(written)
        if not (described and is_title(described[1])):
            return None
        known = self._by_title.get(described[1].lower(), set())
        return Name(next(iter(known)), True, described[1]) if len(known) == 1 else None

    @cached_property
    def _by_title(self) -> dict[str, set[str]]:
        people = defaultdict(set)
        for run in _TITLE_AND_NAME.finditer(self._text):
            title = _TITLES_IN_FULL.get(run[1].lower(), run[1].lower())
            name = is_title(title) and self._in_full(tidy(f"{title} {run[2]}"))
            if name and name.personal:
                people[title].add(name.text)
        return people

    @cached_property
    def _full_names(self) -> dict[str, set[str]]:
        """By surname. "Ana Wu" stands for "Ana M. Wu" and "Acme's Ana Wu" too."""
        names = defaultdict(set)
        for run in set(_RUN.findall(self._text)):
            if name := _full_name(run):
                names[_surname(name)].add(name)
        return names

    def _antecedent(self, sentence: int, gender: str, goes_on: bool) -> Name | None:
        """The one person who spoke in, or else opened, the nearest sentence that names anyone."""
        between: set[str] = set()
        for earlier in range(sentence, max(sentence - _REACH, 0) - 1, -1):
            if people := self._speakers.get(earlier) or self._people_in(earlier):
                break
            if earlier < sentence:
                between |= self._surnames_in(earlier)
        person = people[0] if people else None
        if not (person and person.personal) or between - {_surname(person.text)}:
            return None
        if any(other and other.text != person.text for other in people):
            return None
        known = self._genders.get(person.text) or _gender(person.text)
        if not (known or goes_on) and self._surnames_in(earlier) - {_surname(person.text)}:
            return None
        return person if self._genders.setdefault(person.text, known or gender) == gender else None

    def _surnames_in(self, sentence: int) -> set[str]:
        """Of the people that the writer names there. Those in a quotation do not speak next."""
        text = self._text[slice(*self._sentences[sentence])]
        if _QUOTATION_MARK.search(text):
            return set()
        return {word for word in _CAPITAL_WITHIN.findall(text) if word in self._full_names}

    def _people_in(self, sentence: int) -> list[Name | None]:
        """Those who are named in a sentence, if one of them opens it."""
        start, end = self._sentences[sentence]
        text = self._text[start : min(end, start + 400)]
        if _RUN.match(text):
            names = [self._in_full(tidy(run)) for run in _RUN.findall(text)]
            return [name for name in names if name and name.personal]
        opening = fold(text[:16]).partition(",")[0]
        if not has_han(opening):
            return []
        found = (find_name(opening[:stop]) for stop in range(len(opening), 2, -1))
        span = next((span for span in found if span and span[1] - span[0] == 3), None)
        if not span:
            return []
        alone = not names_someone(fold(text[span[1] :]))
        return [Name(opening[span[0] : span[1]], True) if alone else None]


@lru_cache(maxsize=4096)
def _full_name(run: str) -> str | None:
    """The given name and surname that a run of capitalised words ends in."""
    *before, surname = [word for word in run.split() if len(word) > 2 or word.isalpha()]
    while before[-1] in PARTICLES:
        surname = f"{before.pop()} {surname}"
    given = before[-1]
    only_surname = " " in surname and given.lower() in PARTICLES  # "Van der Berg"
    if given.lower() in _NOT_GIVEN_NAMES or is_title(given) or only_surname:
        return None
    name = tidy(f"{given} {surname}")
    return name.text if name and name.personal and " " in name.text else None


def _is_full_name(name: Name | None) -> bool:
    return bool(name and name.personal and (" " in name.text or name.role))


def _ends_in(written: str, name: Name) -> bool:
    """Else "and" joins something that is said of them: "Ana Wu of Bolt and Acme"."""
    return written.partition(" (")[0].replace("’", "'").endswith(_surname(name.text))


def _as_body(written: str | None) -> Name | None:
    name = tidy(written) if written else None
    return name._replace(personal=False) if name and not name.vague else None


def _gender(written: str) -> str | None:
    """By an honorific, or by a common given name."""
    if gendered := _GENDERED.search(written):
        return gendered.lastgroup
    given = written.partition(" ")[0].lower() if " " in written else ""
    return "f" if given in WOMEN else "m" if given in MEN else None


def _surname(name: str) -> str:
    return name.rpartition(" ")[2]

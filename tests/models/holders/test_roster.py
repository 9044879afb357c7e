import random

import pytest

from windvane.models.holders.names import tidy
from windvane.models.holders.roster import Roster, is_topic
from windvane.models.topics.topic import Topic


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Sen. Ana Wu", "Ana Wu"),
        ("ANA WU", "Ana Wu"),
        ("Lakeside Secretary of State Ana Wu", "Ana Wu"),
        ("Ana Wu of Lakeside University", "Ana Wu"),
        ("market watcher Ana Wu", "Ana Wu"),
        ("Ana Wu, who chairs the council", "Ana Wu"),
        ("the Lakeside Department of Health", "Lakeside Department of Health"),
        ("some election officials", "Election Officials"),
        ("WHO", "WHO"),
        ("anchor Tom Ek", "Tom Ek"),
        ("Lakeside Radio’s Tom Ek", "Tom Ek"),
        ("Leeds-based Tom Ek", "Tom Ek"),
        ("Tom Ek Sunday", "Tom Ek"),
        ("Tom Judge", "Tom Judge"),
        ("former Vice-President Tom Ek", "Tom Ek"),
        ("Rep.-Elect Tom Ek", "Tom Ek"),
        ('a spokesman for "Lakeside Live"', "Lakeside Live Spokesperson"),
        ("the Swedish newspaper Kvällen", "Kvällen"),
        ("a Lakeside Times/Acme poll released this week", "Lakeside Times/Acme Poll"),
        ("a report published by the Lakeside Institute", "Lakeside Institute"),
        ("a spokeswoman for Acme", "Acme Spokesperson"),
        ("an Acme spokesman", "Acme Spokesperson"),
        ("Mayor Ana Wu’s campaign", "Ana Wu Campaign"),
        ("nearly all Lakeside voters", "Lakeside Voters"),
        ("57 percent of residents", "Residents"),
        ("officials in Leeds", "Leeds Officials"),
        ("鄭凱文教授", "郑凯文"),
        ("王女士", "王女士"),
        ("居民們", "居民"),
    ],
)
def test_a_name_is_tidy(written, name):
    assert (tidy(written).text, tidy(written).vague) == (name, False)


@pytest.mark.parametrize("written", ["he", "They", "who", "it's", "some", "他們", "", "42"])
def test_a_pronoun_is_no_name(written):
    assert tidy(written) is None


def test_any_phrase_has_a_name_or_none():
    words = """the The A of by and And Ana Wu Wu's 's ' & Mayor lawyer poll voters most 57 % Sunday
        de Inc. released former 《 》 日报 教授 和 王 官微 ◆ 们 -"""
    chance = random.Random(0)
    for _ in range(3000):
        phrase = chance.choice(["", " ", " "]).join(
            chance.choices(words.split(), k=chance.randint(1, 6))
        )
        name = tidy(phrase)
        assert name is None or name.text.strip(), phrase


ROSTER = Roster(
    Topic(
        "dam",
        holders={"中研院": 2, "Acme": 0.5, "Dr Lind": 3, "ana wu": 4, "Bo Reyes": 0, "Jo Reyes": 5},
        aliases={"Ana Wu": ["吳安娜", "the chair"], "中研院": ["中央研究院", "Academia Sinica"]},
    )
)


@pytest.mark.parametrize(
    ("name", "role", "expected"),
    [
        ("Ana Wu", "", ("Ana Wu", 4)),
        ("吴安娜", "", ("Ana Wu", 4)),
        ("Chair", "", ("Ana Wu", 4)),
        ("Wu", "", ("Ana Wu", 4)),
        ("Bo Wu", "", ("Bo Wu", 1)),
        ("Reyes", "", ("Reyes", 1)),
        ("Bo Reyes", "", ("Bo Reyes", 0)),
        ("Eva Lind", "", ("Eva Lind", 3)),
        ("Academia Sinica", "", ("中研院", 2)),
        ("何建明", "中央研究院研究员", ("何建明", 2)),
        ("Tom Ek", "Acme spokesman", ("Tom Ek", 0.5)),
        ("Acme Critics", "", ("Acme Critics", 1)),
        ("Tom Ek", "Acme critic", ("Tom Ek", 1)),
        ("Tom Ek", "Acme customer", ("Tom Ek", 1)),
        ("Tom Ek", "Acme's Chief Executive", ("Tom Ek", 0.5)),
        (None, "", (None, 1)),
    ],
)
def test_aliases_and_weights(name, role, expected):
    assert ROSTER.look_up(name, role) == expected


@pytest.mark.parametrize(
    ("holder", "role", "own"),
    [
        ("Acme Spokesperson", "", True),
        ("Acme Lawyers", "", True),
        ("Tom Ek", "Acme's chief executive", True),
        ("周启航", "远帆航空新闻发言人", True),
        ("远帆航空客服", "", True),
        ("Tom Ek", "former Acme executive", False),
        ("Tom Ek", "Acme engineer", False),
        ("Acme Customers", "", False),
        ("Acmeville Officials", "", False),
        ("远帆航空乘客", "", False),
    ],
)
def test_who_speaks_for_a_topic(holder, role, own):
    assert is_topic(holder, Topic("Acme", ["Acme", "远帆航空"]), role) == own

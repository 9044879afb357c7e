import random

from tests.models.themes.reviews import review
from windvane.models.themes.change import Tally
from windvane.models.themes.describing import explaining_themes, one_complaint
from windvane.models.themes.quoting import Candidate, Scored, quotations

SCORES = {"positive": 1, "negative": -1}


def scored(text, polarity, score=None):
    score = SCORES[polarity] if score is None else score
    return Scored(text, polarity, sentences=[(0, len(text), score)])


def said(subject, polarity, count):
    chance = random.Random(f"{subject}{polarity}{count}")
    texts = (review(subject, chance, blames=polarity == "negative") for _ in range(count))
    return [scored(text, polarity) for text in texts]


def test_a_fall_is_named_for_what_cost_most_not_for_what_is_new_among_complaints():
    """Price was most of the complaints before, too. Only the screen's share of them has grown."""
    earlier = [*said("price", "negative", 10), *said("delivery", "positive", 150)]
    later = [*said("price", "negative", 100), *said("screen", "negative", 20)]
    first, *_ = explaining_themes([*later, *said("delivery", "positive", 40)], earlier, -1)
    assert "price" in first.name
    assert all("price" in quote for _, quote in first.quotes) and first.quotes


def unscored_praise(subject, count):
    """As it stands in an angry review."""
    return [scored(each.text, "negative", 0) for each in said(subject, "positive", count)]


def test_a_fall_quotes_no_praise_though_it_is_all_that_angry_reviews_say_of_a_theme():
    later = [*unscored_praise("price", 60), *said("screen", "negative", 60)]
    found = explaining_themes(later, said("delivery", "positive", 150), -1)
    quoted = {number for theme in found for number, _ in theme.quotes}
    assert len(found) > 1 and quoted and min(quoted) >= 60


def test_a_new_complaint_quotes_blame_or_else_plain_reports_and_never_praise():
    others = [each.text for each in said("delivery", "negative", 50)]

    def quoted(*parts):
        complaints = [each for part in parts for each in part]
        return {complaints[n].sentences[0][2] for n, _ in one_complaint(complaints, others).quotes}

    praise, unscored = said("screen", "positive", 9), unscored_praise("screen", 8)
    assert quoted(praise, unscored, said("screen", "negative", 6)) == {-1}
    assert quoted(praise, unscored) == {0}


def test_a_theme_is_led_by_a_passage_that_plainly_takes_its_side():
    rant = "The lid is blue, " + "and the cord is dreadful, " * 9
    offered = [
        Candidate(scored("I really like the lid", "negative", 0), 0, 99),
        Candidate(scored(rant, "negative"), 0, 16),
        Candidate(scored("Its lid will not shut", "negative"), 0, 99),
        Candidate(scored("Handsome lid", "positive"), 0, 99),
    ]
    assert quotations(offered, Tally(1, 9), "lid")[0] == 2
    assert quotations(offered, Tally(9, 1), "lid")[0] == 3


def test_a_passage_leads_one_theme_and_stands_for_a_side_only_if_it_takes_it():
    texts = [
        "The lid leaks",
        "Its lid will not shut",
        "Wobbly lid",
        "Rusty lid",
        "I see a lid",
    ]
    sides = ["negative"] * 4 + ["positive"]
    offered = [Candidate(Scored(*each), 0, 99) for each in zip(texts, sides, strict=True)]
    assert quotations(offered, Tally(4, 6), "lid", quoted=texts[:1]) == [1, 2, 3]

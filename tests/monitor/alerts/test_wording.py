import itertools
import re
from datetime import UTC, datetime
from typing import get_args

import pytest
from msgspec.structs import replace

from windvane.monitor.alerts.alert import Alert, Figures
from windvane.monitor.alerts.delivery.notice import Notice
from windvane.monitor.alerts.sentences import SENTENCES, Language
from windvane.monitor.alerts.wording import summary


def july(day):
    return datetime(2026, 7, day, tzinfo=UTC)


CALM, ANGRY = Figures(900, 0.2, 0.7), Figures(60, 0.6, 0.3)
FALL = Alert(
    "id", "kettles", "polarity", "firing", "down", july(8), july(7), None, before=CALM, after=ANGRY
)
RISE = replace(FALL, direction="up", before=ANGRY, after=CALM)
ENDINGS = {
    ("polarity", "down"): ["recovered", "new normal"],
    ("polarity", "up"): ["faded", "recovered", "new normal"],
    ("item", "down"): ["recovered", "new normal"],
    ("volume", "up"): ["faded", "recovered", "new normal"],
    ("silence", "down"): ["recovered", "new normal"],
}


def ended(alert, resolution, latest=None):
    latest = latest and replace(latest, since=july(10))
    return replace(
        alert, state="resolved", resolved_at=july(12), resolution=resolution, latest=latest
    )


def text(alert, language="en"):
    return "\n".join(Notice.of(alert, language).as_text(4000))


def test_a_fall_gives_its_figures_with_their_range():
    assert text(FALL) == (
        "Alert: kettles\nOpinion of kettles fell. The negative share went from 20% up to 60%, "
        "over 60 documents from 2026-07-07 00:00 UTC to 2026-07-08 00:00 UTC."
    )


def test_a_share_says_which_way_it_went_since_opinion_may_go_the_other():
    assert "rose. The negative share went from 60% down to 20%" in text(RISE)
    assert "口碑上升。负面占比从 60% 降至 20%" in text(RISE, "zh")
    assert "口碑下滑。负面占比从 20% 升至 60%" in text(FALL, "zh")
    cooled = replace(FALL, after=Figures(60, 0.2, 0.1))
    assert "fell. The positive share went from 70% down to 10%" in text(cooled)


@pytest.mark.parametrize("language", get_args(Language))
def test_the_summary_of_a_resolved_alert_tells_what_happened_and_how_it_ended(language):
    over = ended(FALL, "recovered", CALM)
    [ending], told = Notice.of(over, language).lines, summary(over, language)
    assert told.startswith(summary(FALL, language)) and told.endswith(ending)
    mention = replace(FALL, kind="match", before=None, after=None)
    assert summary(ended(mention, "expired"), language) == summary(mention, language)


def test_stars_are_told_where_both_sides_have_them():
    starred = replace(FALL, after=replace(ANGRY, stars=2.44))
    assert "stars" not in text(starred)
    assert "the stars from 4.1 to 2.4" in text(replace(starred, before=replace(CALM, stars=4.1)))


def test_an_escalation_gives_each_figure_its_own_range():
    told = text(replace(FALL, escalations=[july(11)], latest=Figures(25, 0.9, 0.1, since=july(10))))
    assert "up to 60%, over 60 documents from 2026-07-07 00:00 UTC to 2026-07-11" in told
    assert "90% negative, over 25 documents from 2026-07-10 00:00 UTC to 2026-07-11" in told


def test_figures_without_a_range_are_given_no_count():
    told = text(replace(FALL, escalations=[july(11)], ranged=False))
    assert told.endswith("from 20% up to 60%, since 2026-07-07 00:00 UTC.")


def test_a_recovery_tells_the_present_level_and_not_the_bad_news():
    told = text(ended(FALL, "recovered", Figures(100, 0.22, 0.7)))
    assert told.startswith("Recovered: kettles\nOpinion of kettles has recovered")
    assert "22% negative, over 100 documents from 2026-07-10 00:00 UTC to 2026-07-12" in told
    assert "60%" not in told


@pytest.mark.parametrize("resolution", ["faded", "recovered"])
def test_a_rise_that_is_lost_has_not_recovered(resolution):
    lost = ended(RISE, resolution, ANGRY)
    assert "has lost its rise" in text(lost)
    assert not re.search("recover|恢复", text(lost) + text(lost, "zh"), re.IGNORECASE)


@pytest.mark.parametrize(("kind", "direction"), ENDINGS)
def test_each_stage_of_each_kind_has_its_own_words_in_both_languages(kind, direction):
    alert = replace(FALL, topic="水壶", kind=kind, direction=direction, subject="二号")
    endings = [*ENDINGS[kind, direction], "reset", "withdrawn"]
    for ending, language in itertools.product(endings, get_args(Language)):
        assert text(ended(alert, ending), language).split("\n")[1] not in text(alert, language)
    for stage in (alert, *(ended(alert, ending, CALM) for ending in endings)):
        assert set(re.findall("[A-Za-z]+", text(stage, "zh"))) == {"UTC"}


def test_both_languages_take_the_same_values():
    for english, chinese in SENTENCES.values():
        assert sorted(re.findall("{.*?}", english)) == sorted(re.findall("{.*?}", chinese))

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from windvane.models.topics.topic import Topic
from windvane.monitor.alerts.detectors.items import ItemDetector
from windvane.monitor.alerts.detectors.mentions import MOST_AN_HOUR, MentionDetector
from windvane.monitor.alerts.detectors.polarity import PolarityDetector
from windvane.monitor.alerts.detectors.silence import SilenceDetector
from windvane.monitor.alerts.detectors.suite import Suite, outcomes
from windvane.monitor.alerts.detectors.tally import Tally
from windvane.monitor.alerts.detectors.volume import VolumeDetector
from windvane.monitor.clock import DAY, HOUR, to_millis
from windvane.monitor.counting.facts import FACT
from windvane.monitor.counting.sums import MILLION, Standing


def stream(share, days, per_day=300, seed=0, items=1):
    """`share(day, item)` is the negative share, to which each day adds a mood of its own."""
    rng = np.random.default_rng(seed)
    facts = np.zeros(int(days * per_day), FACT)
    facts["time"] = np.sort(rng.integers(0, days * DAY, len(facts)))
    facts["item"] = rng.integers(1, items + 1, len(facts))
    mood = rng.normal(0, 0.03, int(days) + 1)[facts["time"] // DAY]
    facts["standing"] = rng.random(len(facts)) < share(facts["time"] / DAY, facts["item"]) + mood
    return facts


def found(facts, kind="polarity", resets=(), **topic):
    findings = outcomes(Suite().update(facts, Topic("t", **topic), resets))
    return [finding for finding in findings if finding.kind == kind]


def test_an_untidy_quiet_stream_raises_nothing():
    facts = stream(lambda day, _: 0.2 + 0.04 * (day % 7 >= 5), 90, items=40)
    assert Suite().update(facts, Topic("t")) == []


def test_a_bad_weekend_is_no_news_the_second_time():
    """Day 0 is a Thursday."""
    streams = (
        stream(lambda day, _: 0.2 + 0.15 * ((day - 2) % 7 < 2), 12, seed=n) for n in range(12)
    )
    assert sum(finding.time > 9 * DAY for facts in streams for finding in found(facts)) <= 1


@pytest.mark.parametrize("start", [*np.arange(1, 8, 0.5), 9, 16])
def test_a_bad_spell_is_one_alert_whatever_days_it_falls_on(start):
    facts = stream(lambda day, _: 0.2 + 0.6 * ((day >= start) & (day < start + 2)), 28, 100)
    assert [(f.direction, f.resolution) for f in found(facts)] == [("down", "recovered")]


def test_a_bad_first_weekend_does_not_hide_a_bad_second_one():
    facts = stream(lambda day, _: 0.15 + 0.5 * ((day - 2) % 7 < 2), 13)
    assert [(f.direction, f.time // DAY) for f in found(facts)] == [("down", 2), ("down", 9)]


@pytest.mark.parametrize(("after", "direction"), [(0.6, "down"), (0.02, "up")])
def test_a_step_is_one_alert_that_ends_as_the_new_normal(after, direction):
    [finding] = found(stream(lambda day, _: np.where(day < 14, 0.25, after), 45))
    assert (finding.direction, finding.resolution) == (direction, "new normal")
    assert abs(finding.since - 14 * DAY) < 6 * HOUR
    assert 14 * DAY < finding.time < 15 * DAY


def test_a_dip_recovers_and_its_end_is_no_rise():
    [finding] = found(stream(lambda day, _: 0.2 + 0.3 * ((day > 14) & (day < 17)), 30))
    assert finding.resolution == "recovered"
    assert 17 * DAY < finding.resolved_at < 19 * DAY


def test_a_slow_slide_is_caught():
    first, *_ = found(stream(lambda day, _: 0.2 + 0.2 * np.clip((day - 14) / 60, 0, 1), 75))
    assert first.direction == "down"


@pytest.mark.parametrize(("per_day", "days"), [(5 / 7, 800), (50_000_000, 0.002)])
def test_a_fall_is_caught_at_any_pace(per_day, days):
    [finding] = found(stream(lambda day, _: 0.2 + 0.4 * (day > days / 2), days, per_day, seed=1))
    assert finding.time > days / 2 * DAY


def shop(*phases, seed=0):
    """A review a day. Each phase is a number of reviews and the share of them that is bad."""
    shares = np.concatenate([np.full(*phase) for phase in phases])
    facts = np.zeros(len(shares), FACT)
    facts["time"] = np.arange(len(facts)) * DAY
    facts["standing"] = np.random.default_rng(seed).random(len(facts)) < shares
    return facts


def test_a_small_shop_hears_of_a_collapse_within_a_dozen_reviews():
    alerts = [found(shop((60, 0.12), (30, 0.85), seed=seed)) for seed in range(9)]
    assert 60 < np.median([first.time for first, *_ in alerts]) / DAY < 72


def test_a_small_shop_hears_that_it_has_recovered():
    [finding] = found(shop((125, 0.12), (27, 0.92), (60, 0.12)))
    assert finding.resolution == "recovered"
    assert finding.latest.negative_share < 0.3


def test_years_of_a_steady_trickle_raise_nothing():
    assert found(shop((2500, 0.2))) == []


@pytest.mark.parametrize("seed", range(3))
def test_a_launch_that_slides_is_announced_by_its_third_day(seed):
    facts = stream(lambda day, _: 0.3 + 0.11 * (day // 1), 3, per_day=3000, seed=seed)
    assert [finding.direction for finding in found(facts)] == ["down"]


def with_stars(facts, mean):
    """The texts stay as they are. `mean(day)` is that of the stars, or 0 for none."""
    rng, means = np.random.default_rng(1), mean(facts["time"] / DAY)
    stars = 1 + rng.binomial(4, np.maximum(means - 1, 0) / 4)
    facts["stars"] = np.where(means, stars, 0) * MILLION
    return facts


def test_stars_are_evidence_where_they_rate_the_topic():
    facts = with_stars(stream(lambda *_: 0.2, 12), lambda day: np.where(day < 10, 4.4, 2.5))
    [finding] = found(facts)
    assert finding.before.stars > 4.2 > 3 > finding.after.stars
    assert found(facts, concepts=["delivery"]) == []


def test_stars_that_begin_to_come_are_no_shift():
    facts = with_stars(stream(lambda *_: 0.6, 20), lambda day: np.where(day < 10, 0, 4.5))
    assert found(facts) == []


def test_a_corrected_polarity_outweighs_the_sp_score():
    facts = stream(lambda day, _: np.where(day < 10, 0.1, 0.9), 11)
    facts["sp"] = 4.5 * MILLION
    assert [finding.direction for finding in found(facts)] == ["down"]


def test_a_rise_that_is_lost_has_faded():
    [finding] = found(stream(lambda day, _: 0.5 - 0.4 * ((day > 14) & (day < 17)), 22))
    assert (finding.direction, finding.resolution) == ("up", "faded")


def test_a_collapse_does_not_wait_behind_an_open_rise():
    rise, fall = found(shop((100, 0.4), (60, 0.0), (25, 1.0)))
    assert (rise.resolution, fall.direction) == ("faded", "down")
    assert rise.resolved_at < 170 * DAY


@pytest.mark.parametrize("kind", ["polarity", "item"])
def test_at_every_stage_figures_count_the_documents_of_their_range(kind):
    def share(day, item):
        levels = np.select([day < 8, day < 10, day < 12], [0.1, 0.5, 0.95], 0.1)
        return levels if kind == "polarity" else np.where(item == 1, levels, 0.1)

    facts = stream(share, 16, items=8)
    stages = [finding for finding in Suite().update(facts, Topic("t")) if finding.kind == kind]
    assert len(stages) == (3 if kind == "polarity" else 2)
    facts = facts if kind == "polarity" else facts[facts["item"] == 1]
    for stage in stages:
        ranges = [(stage.after, stage.since, stage.last_fired)]
        if stage is not stages[0]:
            end = stage.resolved_at or stage.last_fired
            ranges.append((stage.latest, to_millis(stage.latest.since), end))
        for figures, first, last in ranges:
            standings = facts["standing"][(facts["time"] >= first) & (facts["time"] <= last)]
            assert figures.documents == len(standings)
            assert figures.negative_share == pytest.approx(standings.mean(), abs=1e-4)


def test_a_change_too_small_to_matter_is_ignored_however_certain():
    assert found(stream(lambda day, _: 0.2 + 0.04 * (day > 15), 30, per_day=4000)) == []


def test_a_strong_weekly_rhythm_is_learned():
    findings = found(stream(lambda day, _: 0.2 + 0.2 * (day % 7 >= 5), 84))
    assert [finding for finding in findings if finding.time > 21 * DAY] == []


def test_a_bad_monday_is_learned_where_weekends_have_no_documents():
    facts = stream(lambda day, _: 0.2 + 0.3 * (day // 1 % 7 == 4), 56)
    findings = found(facts[(facts["time"] // DAY - 2) % 7 >= 2])
    assert [finding for finding in findings if finding.time > 21 * DAY] == []


def test_opinions_among_neutral_news_are_weighed_by_their_rarity():
    facts = stream(lambda day, _: 0.05 + 0.3 * (day > 60), 63)
    facts["standing"][facts["standing"] == Standing.POSITIVE] = Standing.NEUTRAL
    assert [finding.time // DAY for finding in found(facts)] == [60]


def test_reprints_and_unscored_documents_hold_no_opinion():
    facts = stream(lambda day, _: 0.2 + 0 * day, 20)
    facts["standing"][3000:3300], facts["standing"][4000:4300] = Standing.REPRINT, Standing.UNSCORED
    assert found(facts) == []


def test_higher_sensitivity_fires_sooner():
    facts = stream(lambda day, _: 0.2 + 0.25 * (day > 14), 20)
    high, normal, low = (found(facts, sensitivity=s)[0].time for s in ("high", "normal", "low"))
    assert high <= normal <= low > high


def test_a_reset_ends_what_is_firing_and_starts_a_new_baseline():
    facts = stream(lambda day, _: np.select([day < 5, day < 7], [0.2, 0.6], 0.05), 12)
    [finding] = found(facts, resets=[7 * DAY])
    assert (finding.resolution, finding.resolved_at) == ("reset", 7 * DAY)


def test_one_item_of_many_falls_while_the_total_hides_it():
    facts = stream(lambda day, item: 0.2 + 0.6 * ((item == 7) & (day > 12)), 20, 4000, items=500)
    assert [finding.subject for finding in found(facts, "item")] == [7]
    assert found(facts) == []


def test_items_that_fall_together_are_the_topics_alert_alone():
    facts = stream(lambda day, _: 0.2 + 0.4 * (day > 12), 30, 1000, items=30)
    assert (len(found(facts)), found(facts, "item")) == (1, [])


@pytest.mark.parametrize(("end", "resolution"), [(14, "recovered"), (99, "new normal")])
def test_an_items_alert_resolves(end, resolution):
    facts = stream(lambda d, item: 0.1 + 0.8 * ((item == 3) & (d > 10) & (d < end)), 30, items=10)
    assert [finding.resolution for finding in found(facts, "item")] == [resolution]


def test_a_quiet_item_that_is_back_to_its_level_has_recovered():
    def cell(number):
        item, falling = number % 10, 1000 <= number < 1150
        bad = number % 70 < 10 or (falling and item == 3)
        return number * HOUR, item, Tally.of(int(not bad), int(bad))

    [ended] = outcomes(ItemDetector().update(map(cell, range(1600))))
    assert (ended.subject, ended.resolution) == (3, "recovered")


def test_a_surge_is_one_alert_and_a_weekly_peak_is_none():
    def count(hour):
        return 10 * (5 if hour // 24 % 7 == 5 else 1) * (30 if 500 <= hour < 530 else 1)

    fired, resolved = VolumeDetector().update((hour * HOUR, count(hour)) for hour in range(900))
    assert (fired.since, resolved.resolution) == (500 * HOUR, "faded")


def surges(is_busy, days):
    cells = ((hour * HOUR, 80 if is_busy(hour // 24) else 10) for hour in range(24 * days))
    return [(f.time // DAY, f.resolution) for f in outcomes(VolumeDetector().update(cells))]


@pytest.mark.parametrize("first", [9, 30])
@pytest.mark.parametrize("length", [1, 2, 5])
def test_a_surge_that_has_faded_does_not_hide_the_next(first, length):
    second = first + 10
    findings = surges(lambda day: first <= day < first + length or day == second, second + 4)
    assert findings == [(first, "faded"), (second, "faded")]


def test_a_surge_that_stays_or_comes_every_week_is_learned():
    assert surges(lambda day: day >= 30, 70) == [(30, "new normal")]
    assert [day for day, _ in surges(lambda day: day > 8 and day % 7 in (2, 3), 70)][-1] < 35


def test_a_surge_among_dates_without_times_is_a_days():
    [fired] = VolumeDetector().update((day * DAY, 1000 if day == 9 else 100) for day in range(10))
    assert (fired.after.documents, fired.after.hours) == (1000, 24)


def test_mentions_stop_at_an_hours_limit_and_the_last_says_so():
    findings = MentionDetector().update([*((n, n) for n in range(100)), (HOUR, 100)])
    assert len(findings) == MOST_AN_HOUR + 1
    assert [finding.subject for finding in findings if finding.after] == [MOST_AN_HOUR - 1]


def test_a_source_may_sleep_at_night_and_history_is_no_live_source():
    detector = SilenceDetector()
    for hour in range(24 * 10):
        if 9 <= hour % 24 < 17:
            detector.hear([(1, hour * HOUR), (2, hour - 400 * DAY)], hour * HOUR)
        assert detector.check(hour * HOUR) == []
    assert [finding.subject for finding in detector.check(13 * DAY)] == [1]


@pytest.mark.parametrize("detector", [PolarityDetector, ItemDetector, VolumeDetector])
def test_no_input_finds_nothing(detector):
    assert detector().update([]) == []


@settings(max_examples=15)
@given(
    st.integers(0, 1000), st.lists(st.integers(0, 14 * DAY), max_size=6), st.sampled_from([1, DAY])
)
def test_stopping_storing_and_resuming_changes_nothing(seed, cuts, grain):
    facts = stream(lambda d, item: 0.2 + 0.5 * ((d > 9) | (d > 5) & (item == 1)), 14, 150, seed, 4)
    facts["time"] -= facts["time"] % grain
    topic, resets = Topic("t"), [12 * DAY]
    findings, suite = [], Suite()
    for part in np.split(facts, np.searchsorted(facts["time"], sorted(cuts))):
        findings += suite.update(part, topic, resets)
        suite = msgspec.msgpack.decode(msgspec.msgpack.encode(suite), type=Suite)
    assert sorted(map(repr, findings)) == sorted(map(repr, Suite().update(facts, topic, resets)))
    assert findings


@pytest.mark.parametrize("onset", [14, 15, 16, 17])
def test_a_fall_among_dates_without_times_is_caught_on_its_day(onset):
    facts = stream(lambda day, _: 0.2 + 0.5 * (day >= onset), onset + 1)
    facts["time"] -= facts["time"] % DAY
    assert [finding.time for finding in found(facts)] == [onset * DAY]

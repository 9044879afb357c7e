"""What is true of an alert now, in a title and in a sentence or two."""

from datetime import datetime
from functools import partial

from msgspec.structs import replace

from windvane.models.topics.topic import ALL
from windvane.monitor.alerts.alert import Alert, Figures
from windvane.monitor.alerts.sentences import Language, say


def title(alert: Alert, language: Language = "en") -> str:
    stage = _outcome(alert) or ("escalated" if alert.escalations else "firing")
    about = alert.subject if alert.kind == "source" else alert.topic
    return say(language, f"title.{stage}", topic=about)


def summary(alert: Alert, language: Language = "en") -> str:
    """What happened and, once it has resolved, how that ended."""
    stages = dict.fromkeys(news(each, language) for each in (_unresolved(alert), alert))
    return say(language, "space").join(stages)


def news(alert: Alert, language: Language = "en") -> str:
    """Of its present stage alone, for those who have been told of the earlier ones."""
    tell = partial(
        say,
        language,
        what=_what(alert, language),
        topic=alert.topic,
        since=_moment(alert.since),
        until=_moment(alert.until),
    )
    before, after, outcome = alert.before, alert.after, _outcome(alert)
    if alert.kind == "source":
        return tell(f"source.{outcome}" if outcome else "source", reason=alert.reason)
    if before is None or after is None:
        return tell("mention") + (tell("mention.last") if after else "")
    if outcome in ("reset", "withdrawn"):
        return tell(outcome)
    if alert.kind == "silence":
        gap = _duration(before.hours or 0, language)
        return tell(f"silence.{outcome}" if outcome else "silence", gap=gap)
    if alert.kind == "theme":
        name = tell("theme.named", theme=alert.theme) if alert.theme else ""
        shares = (after.documents, after.among, before.documents, before.among)
        counts = dict(zip(("documents", "among", "usual", "earlier"), shares, strict=True))
        return tell(f"theme.{outcome}" if outcome else "theme", name=name, **counts)
    if alert.kind == "volume":
        period = tell("hour" if after.hours == 1 else "day")
        counts = {"documents": after.documents, "usual": before.documents}
        return tell(f"surge.{outcome}" if outcome else "surge", period=period, **counts)

    side = moved_side(before, after)
    if outcome:
        told = tell(f"{alert.direction}.{outcome}")
    else:
        change = _opinion("change", side, language, before, after)
        counted = tell("range" if alert.ranged else "since", documents=after.documents)
        told = tell(alert.direction, change=change, range=counted)
    if (latest := alert.latest) and latest.since:
        since, until = _moment(latest.since), _moment(alert.resolved_at or alert.until)
        told += tell(
            "now" if outcome else f"{alert.direction}.further",
            level=_opinion("level", side, language, latest),
            usual=_opinion("level", side, language, before),
            range=tell("range", documents=latest.documents, since=since, until=until),
        )
    return told


def as_fired(alert: Alert) -> Alert:
    """The alert without its ending, for where the shift itself is to be told."""
    fired = _unresolved(alert)
    return alert if fired is alert else replace(fired, summary=summary(fired))


def _unresolved(alert: Alert) -> Alert:
    if alert.state == "firing":
        return alert
    return replace(alert, state="firing", resolved_at=None, resolution=None, latest=None)


def _outcome(alert: Alert) -> str | None:
    """What went up and came back has faded, and only what went down can have recovered."""
    came_down = alert.resolution == "recovered" and alert.direction == "up"
    return "faded" if came_down else alert.resolution


def _what(alert: Alert, language: Language) -> str:
    if alert.kind in ("silence", "source"):
        subject = alert.subject or say(language, "unnamed")
        return alert.source_names.get(subject, subject)
    if alert.kind == "theme":
        return "" if alert.topic == ALL else say(language, "theme.topic", topic=alert.topic)
    noun = "volume" if alert.kind == "volume" else "opinion"
    if alert.theme_id:
        within = "" if alert.topic == ALL else say(language, "pinned.topic", topic=alert.topic)
        return say(language, f"{noun}.pinned", theme=alert.theme or "…", within=within)
    names = [name for name in (alert.subject, alert.topic != ALL and alert.topic) if name]
    if len(names) == 2:
        return say(language, "opinion.item", subject=alert.subject, topic=alert.topic)
    return say(language, noun, topic=names[0]) if names else say(language, f"{noun}.all")


def moved_side(before: Figures, after: Figures) -> str:
    """The share that moved most, and the negative one where they moved alike."""
    negative = abs((after.negative_share or 0) - (before.negative_share or 0))
    positive = abs((after.positive_share or 0) - (before.positive_share or 0))
    return "positive" if positive > 1.5 * negative else "negative"


def _opinion(form: str, side: str, language: Language, *figures: Figures) -> str:
    shares = [getattr(each, f"{side}_share") or 0 for each in figures]
    stars = [each.stars for each in figures]
    starred = say(language, f"{form}.stars", *stars) if all(stars) else ""
    way = say(language, "way.up" if shares[-1] > shares[0] else "way.down")
    return say(language, f"{form}.{side}", *shares, way=way) + starred


def _moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def _duration(hours: float, language: Language) -> str:
    return (
        say(language, "hours", hours)
        if hours >= 1
        else say(language, "minutes", max(hours * 60, 1))
    )

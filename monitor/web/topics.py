"""The API's topics: their definitions and their figures."""

from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Response
from msgspec.structs import asdict

from windvane.models.errors import InputError
from windvane.models.topics.checks import check_topic
from windvane.models.topics.topic import ALL, Topic
from windvane.monitor.alerts.delivery.receivers import check_route
from windvane.monitor.clock import to_datetime
from windvane.monitor.counting.sums import Figures
from windvane.monitor.insight.preview import Preview, preview
from windvane.monitor.web.context import Body, Name, TheService, TheTopic, decoded, no_topic
from windvane.monitor.web.filters import TheSelection
from windvane.monitor.web.schemas import StructRoute, Takes

router = APIRouter(prefix="/api", tags=["topics"], route_class=StructRoute)

TopicBody = Annotated[Body, Takes(Topic)]


class Definition(Topic, omit_defaults=False):
    """A topic with every key written out."""


class ListedTopic(Definition, kw_only=True):
    figures: Figures


class NewName(msgspec.Struct, forbid_unknown_fields=True):
    name: str


class Change(msgspec.Struct):
    """A moment from which documents are judged differently."""

    time: datetime
    kind: Literal["definition", "model"]


class TopicFigures(Figures):
    """`filling` while the archive is being matched against a new definition.

    It has not been applied before `complete_from`. Some of the range's text before
    `texts_from` has expired: it counts in every figure, but no query finds it.
    """

    name: str
    definition: Definition
    filling: bool
    complete_from: datetime | None
    marks: list[Change]
    texts_from: datetime | None


@router.get("/topics")
def list_topics(service: TheService) -> list[ListedTopic]:
    """Each topic's definition, with its figures of all time."""
    snapshot = service.store.topics.current()
    totals = service.store.sums.totals(list(snapshot.by_table))
    return [
        ListedTopic(**asdict(watched.topic), figures=Figures.of(row))
        for watched, row in zip(snapshot.by_table.values(), totals, strict=True)
    ]


@router.get("/topics/{name}")
def get_topic(selection: TheSelection) -> TopicFigures:
    """A topic's figures over `[from, to)`."""
    topics, watched = selection.store.topics, selection.watched
    since = topics.complete_from().get(watched.table)
    return TopicFigures(
        **asdict(selection.figures),
        name=selection.name,
        definition=Definition(**asdict(watched.topic)),
        filling=watched.table in topics.filling(),
        complete_from=to_datetime(since) if since else None,
        marks=[Change(to_datetime(mark.time), mark.kind) for mark in topics.marks(watched)],
        texts_from=selection.texts_from,
    )


@router.put("/topics/{name}", responses={201: {"description": "The same, for a new topic"}})
def put_topic(service: TheService, name: Name, body: TopicBody, response: Response) -> Topic:
    """Adds or changes a topic, which is then filled in over all history."""
    given = decoded(body, dict[str, Any])
    if given.setdefault("name", name) != name:
        raise InputError(f"the address names the topic {name!r}, and the body another")
    topic, saved = check_topic(given), service.store.topics.current().by_name.get(name)
    if saved is None or saved.topic.notify != topic.notify:
        check_route(topic, service.receivers)
    response.status_code = 201 if service.store.topics.put(topic) else 200
    return topic


@router.patch("/topics/{name}")
def rename_topic(
    service: TheService, watched: TheTopic, body: Annotated[Body, Takes(NewName)]
) -> Topic:
    """Renames a topic. It keeps its figures, corrections, alerts and mute."""
    name, new_name = watched.topic.name, decoded(body, NewName).name
    if name != ALL:  # which the catalogue refuses
        check_topic(msgspec.to_builtins(watched.topic) | {"name": new_name})
    if (renamed := service.store.topics.rename(name, new_name)) is None:
        raise no_topic(service, name)
    return renamed.topic


@router.delete("/topics/{name}", status_code=204)
def delete_topic(service: TheService, name: Name) -> Response:
    """Removes a topic and its tables. Its documents stay in `all` and in other topics."""
    if not service.store.topics.delete(name):
        raise no_topic(service, name)
    return Response(status_code=204)


@router.post("/preview")
def preview_topic(service: TheService, body: TopicBody) -> Preview:
    """What a topic would match in a sample of the kept documents. Stores nothing."""
    return preview(service.store, check_topic({"name": "preview"} | decoded(body, dict[str, Any])))

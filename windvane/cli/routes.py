"""The ways by which a command sends documents: to a service, or to Kafka."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from windvane.cli.notes import say
from windvane.connection import LONGEST_PAUSE_SECONDS, Connection
from windvane.feeding import Send, post
from windvane.following import Follower
from windvane.models.document import Document
from windvane.models.errors import InputError


@contextmanager
def route(
    url: str | None, kafka: str | None, patience: float
) -> Iterator[tuple[Send, Follower | None]]:
    """The way in, and whom to ask. Kafka says only that it holds a row: a service knows more."""
    with ExitStack() as stack:
        if kafka:
            asked = stack.enter_context(Connection(url, "feed", min(patience, 10))) if url else None
            send = stack.enter_context(_to_kafka(kafka, patience))
            yield send, Follower(asked, lambda error: say(f"windvane: {error}")) if asked else None
        else:
            connection = stack.enter_context(Connection(url or "", "feed", patience))
            yield partial(post, connection), Follower(connection)


@contextmanager
def _to_kafka(hosts: str, patience: float) -> Iterator[Send]:
    from windvane.streams.kafka.admin import create_missing_topics
    from windvane.streams.kafka.cluster import TOO_LARGE, Cluster, KafkaUnavailableError
    from windvane.streams.kafka.refusals import MissingAclError
    from windvane.streams.kafka.sender import open_sender

    cluster = Cluster.at(hosts)
    looked_for: set[str] = set()

    def send(documents: list[Document]) -> dict[int, str]:
        for document in documents:
            document.source = document.source or cluster.topic_for(document.kind)
        if topics := {cluster.topic_for(document.kind) for document in documents} - looked_for:
            create_missing_topics(cluster, topics)
            looked_for.update(topics)
        deadline = time.monotonic() + patience
        while True:
            try:
                return dict.fromkeys(sender.put(documents), TOO_LARGE)
            except KafkaUnavailableError as error:
                if isinstance(error, MissingAclError) or time.monotonic() >= deadline:
                    raise
                say(f"{error}: trying again")
                time.sleep(LONGEST_PAUSE_SECONDS)

    try:
        with open_sender(cluster) as sender:
            yield send
    except KafkaUnavailableError as error:
        raise InputError(str(error)) from None

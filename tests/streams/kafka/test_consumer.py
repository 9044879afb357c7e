"""What real brokers answer, by the protocol's documentation, and the mock does not."""

import asyncio
import struct
from contextlib import asynccontextmanager

import confluent_kafka
import pytest
from aiokafka import TopicPartition
from aiokafka.errors import KafkaError as ClientError
from confluent_kafka import KafkaError
from kafka.protocol.consumer import (
    FetchRequest,
    JoinGroupRequest,
    JoinGroupResponse,
    ListOffsetsRequest,
    OffsetFetchRequest,
)

from tests.streams.sample import reviews
from tests.streams.services import Deployment
from tests.support import eventually
from windvane.streams.kafka.backlog import Backlog
from windvane.streams.kafka.cluster import Cluster
from windvane.streams.kafka.consumer import Consumer, Reset
from windvane.streams.kafka.producer import Producer

FIRST, SECOND = TopicPartition("reviews", 0), TopicPartition("reviews", 1)
COORDINATOR_ERRORS = [
    KafkaError.COORDINATOR_LOAD_IN_PROGRESS,
    KafkaError.COORDINATOR_NOT_AVAILABLE,
    KafkaError.NOT_COORDINATOR,
]
TRANSACTIONAL, CONTROL, UNKNOWN_CODEC = 0x10, 0x20, 0x07


@asynccontextmanager
async def consuming(kafka):
    consumer = Consumer(Cluster.at(kafka.hosts, kafka.environment))
    await consumer.start()
    consumer.assign([FIRST, SECOND])
    try:
        async with asyncio.timeout(60):
            yield consumer
    finally:
        await consumer.stop()


async def read_to(consumer, end):
    """The offsets and resets on the way to that position in the first partition."""
    offsets, resets, positions = [], [], {}
    while positions.get(FIRST) != end:
        fetch = await consumer.fetch()
        offsets += [record.offset for record in fetch.records]
        resets += [reset for reset in fetch.resets if reset.partition == FIRST]
        positions = fetch.positions
    return offsets, resets


def fail_offset_fetches(proxy, codes, whole=True):
    """Since version 2, an error of the group comes at the top, with no partitions."""

    @proxy.on(OffsetFetchRequest)
    def _(request, connection):
        response = connection.ask(request)
        if codes and whole:
            response.topics, response.error_code = [], codes.pop()
        elif codes:
            for topic in response.topics:
                for partition in topic.partitions:
                    partition.committed_offset, partition.error_code = -1, codes[-1]
            codes.pop()
        return response


def commit_at(proxy, offset):
    """The first partition's commit, beneath any other meddling."""
    _, inner = proxy.handlers.get(OffsetFetchRequest.API_KEY, (None, lambda r, c: c.ask(r)))

    @proxy.on(OffsetFetchRequest)
    def _(request, connection):
        response = inner(request, connection)
        for partition in (each for topic in response.topics for each in topic.partitions):
            if partition.partition_index == 0 and not partition.error_code:
                partition.committed_offset = offset
        return response


def remove_before(proxy, start):
    """As retention does, in the first partition of `reviews`."""

    @proxy.on(FetchRequest)
    def _(request, connection):
        response = connection.ask(request)
        for asked, answer in zip(first_of(request.topics), first_of(response.responses)):  # noqa: B905
            if asked.fetch_offset < start:
                answer.error_code, answer.records = KafkaError.OFFSET_OUT_OF_RANGE, b""
        return response

    @proxy.on(ListOffsetsRequest)
    def _(request, connection):
        response = connection.ask(request)
        for answer in first_of(response.topics):
            answer.offset = max(answer.offset, start)
        return response


def first_of(topics):
    def field(item, *names):
        return next(getattr(item, name) for name in names if hasattr(item, name))

    ours = (topic for topic in topics if field(topic, "topic", "name") == "reviews")
    partitions = (each for topic in ours for each in topic.partitions)
    return [each for each in partitions if field(each, "partition_index", "partition") == 0]


def bare_batch(offset, attributes):
    """The header of a record batch, which is all that compaction leaves of one."""
    return struct.pack(">qiibIhiqqqhii", offset, 49, 0, 2, 0, attributes, 0, 0, 0, 7, 0, -1, 0)


@pytest.mark.parametrize(
    ("codes", "whole"),
    [(COORDINATOR_ERRORS, True), ([*COORDINATOR_ERRORS, KafkaError.UNKNOWN_TOPIC_OR_PART], False)],
)
def test_a_coordinator_that_cannot_answer_is_not_taken_for_a_lack_of_commits(
    mock_kafka, proxy, codes, whole
):
    mock_kafka.produce("reviews", [b"{}"] * 10, partition=0)
    failures = list(codes)
    fail_offset_fetches(proxy, failures, whole)
    commit_at(proxy, 7)

    async def check():
        async with consuming(mock_kafka) as consumer:
            assert await read_to(consumer, 10) == ([7, 8, 9], [])
            failures.extend(codes)
            assert await consumer.commits({FIRST}) == {FIRST: 7}

        producer = Producer(Cluster.at(mock_kafka.hosts, mock_kafka.environment))
        backlog = Backlog(producer)
        await asyncio.gather(producer.start(), backlog.start())
        for code in codes:
            failures.append(code)
            assert await backlog.count(["reviews"], set()) == 3
        await asyncio.gather(producer.stop(), backlog.stop())

    asyncio.run(check())
    assert not failures


@pytest.mark.parametrize("attributes", [TRANSACTIONAL | CONTROL, TRANSACTIONAL, 0])
def test_batches_that_compaction_has_emptied_are_passed(mock_kafka, proxy, attributes):
    for _ in range(4):
        mock_kafka.produce("reviews", [b"{}"], partition=0)

    @proxy.on(FetchRequest)
    def _(request, connection):
        response = connection.ask(request)
        for answer in first_of(response.responses):
            rest, answer.records = bytes(answer.records or b""), b""
            while rest:
                offset, size = struct.unpack_from(">qi", rest)
                batch, rest = rest[: 12 + size], rest[12 + size :]
                answer.records += bare_batch(offset, attributes) if offset % 2 else batch
        return response

    async def read():
        async with consuming(mock_kafka) as consumer:
            return await read_to(consumer, 4)

    assert asyncio.run(read())[0] == [0, 2]


def test_an_aborted_transaction_is_hidden_and_its_producers_next_is_not(mock_kafka, proxy):
    writer = confluent_kafka.Producer(mock_kafka.client | {"transactional.id": "writer"})
    writer.init_transactions(30)
    for end in (writer.abort_transaction, writer.commit_transaction):
        writer.begin_transaction()
        writer.produce("reviews", b"{}", partition=0)
        writer.flush(30)
        end(30)

    @proxy.on(FetchRequest)
    def _(request, connection):
        """The mock writes the markers, but does not list what was aborted."""
        response = connection.ask(request)
        for answer in first_of(response.responses):
            if answer.records and struct.unpack_from(">q", answer.records) == (0,):
                (producer,) = struct.unpack_from(">q", answer.records, 43)
                answer.aborted_transactions = [(producer, 0)]
        return response

    async def read():
        async with consuming(mock_kafka) as consumer:
            return await read_to(consumer, 4)

    assert asyncio.run(read())[0] == [2]


def test_a_batch_that_cannot_be_read_costs_the_other_partitions_nothing(mock_kafka, proxy):
    mock_kafka.produce("reviews", [b"{}"] * 3, partition=0)
    commit_at(proxy, 0)

    @proxy.on(FetchRequest)
    def _(request, connection):
        response = connection.ask(request)
        partitions = response.responses[0].partitions
        partitions.sort(key=lambda each: each.partition_index)
        for answer in partitions:
            if answer.partition_index == 1:
                answer.records = bare_batch(0, UNKNOWN_CODEC)
            elif len(partitions) == 1:
                answer.records = b""
        return response

    async def read():
        async with consuming(mock_kafka) as consumer:
            consumer.seek(SECOND, 0)
            with pytest.raises(ClientError):
                await read_to(consumer, 3)
            proxy.off(FetchRequest)
            return await read_to(consumer, 3)

    assert asyncio.run(read())[0] == [0, 1, 2]


@pytest.mark.parametrize("commit", [2, None, 50])
def test_a_position_that_the_log_lacks_is_told(mock_kafka, proxy, commit):
    mock_kafka.produce("reviews", [b"{}"] * 10, partition=0)
    remove_before(proxy, 8)
    commit_at(proxy, commit or -1)

    async def read():
        async with consuming(mock_kafka) as consumer:
            return await read_to(consumer, 10)

    assert asyncio.run(read()) == ([8, 9], [Reset(FIRST, commit, 8)])


def test_the_broker_is_asked_to_gather_only_a_trickle(mock_kafka, proxy, monkeypatch):
    monkeypatch.setattr("windvane.streams.kafka.consumer.BUSY_SECONDS", 3600)
    mock_kafka.create("reviews", 2)
    waits = []

    @proxy.on(FetchRequest)
    def note(request, connection):
        waits.append(request.max_wait_ms)
        return connection.ask(request)

    async def wait_after(consumer, messages):
        consumer._pace(messages)
        on_its_way = len(waits) + 1
        while len(waits) <= on_its_way:
            await asyncio.sleep(0.02)
        return waits[-1]

    async def run():
        async with consuming(mock_kafka) as consumer:
            await read_to(consumer, 0)
            return [await wait_after(consumer, messages) for messages in (1, 5, 500, 5)]

    assert asyncio.run(run()) == [100, 700, 100, 100]


def test_a_worker_outlasts_its_coordinator_and_tells_what_retention_took(mock_kafka, proxy, site):
    deployment = Deployment(site, mock_kafka, "")
    deployment.produce(reviews(15), partition=0)
    remove_before(proxy, 5)  # before the group existed, so not its loss
    worker, serve = deployment.worker(), deployment.serve().ready()
    assert (serve.settled()["processed"], serve.status()["losses"]) == (10, [])

    failures = COORDINATOR_ERRORS * 2
    fail_offset_fetches(proxy, failures)
    eventually(lambda: not failures)
    remove_before(proxy, 19)
    deployment.produce(reviews(10, seed=1), partition=0)
    status = serve.settled()
    assert (status["processed"], status["duplicates"]) == (16, 0)
    (loss,) = status["losses"]
    assert (loss["kafka_topic"], loss["offset"], loss["messages"]) == ("reviews", 15, 4)
    assert worker.metric("windvane_worker_lost_total") == 4
    assert "removed 4 messages of reviews/0" in worker.log
    assert "recreated" not in worker.log

    # After a week with no worker, the broker has dropped the group's commits as well.
    assert worker.stop() == 0
    deployment.produce(reviews(10, seed=2), partition=0)
    remove_before(proxy, 32)
    commit_at(proxy, -1)
    deployment.worker()
    eventually(lambda: [each["messages"] for each in serve.status()["losses"]] == [7, 4])


def test_a_session_that_the_broker_refuses_ends_the_worker_and_names_the_setting(
    mock_kafka, proxy, site
):
    code = KafkaError.INVALID_SESSION_TIMEOUT
    proxy.on(JoinGroupRequest)(lambda *_: JoinGroupResponse(error_code=code, protocol_name=""))
    worker = Deployment(site, mock_kafka, "").worker()
    assert worker.process.wait(60) == 2
    assert "session of 3 s. Set WINDVANE_KAFKA_SESSION_SECONDS" in worker.log.splitlines()[-1]

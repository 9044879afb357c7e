"""Invented streams, an analyser that needs no model, and a receiver on loopback."""

import json
import random
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from tests.counting import Counting
from windvane.models.analysis import Analysis, Evidence, Opinion, Sentence
from windvane.models.document import Document
from windvane.monitor import clock
from windvane.monitor.alerts.delivery.channels import DeliveryError
from windvane.monitor.alerts.ledger import Ledger
from windvane.monitor.alerts.service import AlertService
from windvane.monitor.clock import DAY, HOUR
from windvane.monitor.events import Arrival, Place

NOW = 7 * 2900 * DAY + 12 * HOUR + HOUR // 2
"""A Thursday at 12:30 UTC, so that no result depends on when the tests are run."""
PRAISE = ["A good kettle, boils fast", "Good value and quiet", "Looks good on the counter"]
GRUMBLES = ["Bad packaging this time", "The cord is bad and short", "Delivery was bad and slow"]
FAULT = "Bad news, the lid leaks everywhere"


class WordAnalyser:
    """A text with "bad" in it is negative, and any other is positive."""

    def __init__(self, version="words-1"):
        self.version = version

    def analyse(self, documents, matcher, *, explain=False):
        return list(map(self._analyse, documents, matcher.match(documents)))

    def _analyse(self, document, matches):
        bad, end = "bad" in document.text.lower(), len(document.text)
        score, polarity = (-1.0, "negative") if bad else (1.0, "positive")
        evidence = [Evidence(0, end, score, "non-supportive" if bad else "supportive", [])]
        opinions = [Opinion(match.topic.name, score, polarity, evidence) for match in matches]
        sentences = [Sentence(0, end, 1.0, score, [])]
        sp_score = 3 + 2 * score
        return Analysis(
            document.id, "en", sp_score, score, polarity, 1.0, sentences, opinions, self.version
        )


def reviews(end, *phases, per_day=100, seed=0, items=3):
    """Each phase is some days and their negative share. Past 20%, kettle-2's lid is to blame."""
    rng, documents = random.Random(seed), []
    shares = [share for days, share in phases for _ in range(round(days * per_day))]
    for number, share in enumerate(shares):
        draw, item = rng.random(), f"kettle-{rng.randrange(items)}"
        text = rng.choice(GRUMBLES if draw < share else PRAISE)
        if 0.2 < draw < share:
            text, item = FAULT, "kettle-2"
        time = clock.to_datetime(end - (len(shares) - 1 - number) * DAY // per_day)
        id = f"{seed}-{number}"
        url = f"https://shop.example/{id}"
        documents.append(Document(f"{text} {number}", id, None, time, "review", item, "shop", url))
    return documents


def arrivals(documents, time=0):
    return [Arrival(Place("test", n, time), document) for n, document in enumerate(documents)]


class Inbox(list):
    """A channel that keeps what it is sent, unless it is down."""

    down, language = False, "en"

    def send(self, notice):
        if self.down:
            raise DeliveryError("it is down")
        self.append(notice)

    def of(self, kind):
        return [notice for notice in self if notice.alert.kind == kind]


class Live(Counting):
    """The service on a real store, with a clock that the test moves."""

    def __init__(self, store, now):
        super().__init__(store, WordAnalyser())
        self.now, self.inbox, self.ledger = now, Inbox(), Ledger(store)
        self.receivers = {"inbox": self.inbox}
        self.restart()

    def restart(self):
        self.service = AlertService(self.store, self.receivers, "https://windvane.example")
        self.service.outbox._now = lambda: self.now

    def feed(self, documents, batch=10**9):
        for start in range(0, len(documents), batch):
            self.record(arrivals(documents[start : start + batch], self.now))
            self.step()

    def watch(self, topic):
        self.store.topics.put(topic)
        self.drain()

    def step(self, later=100):
        self.now += later
        unfinished = self.service.step(self.now)
        for name in self.receivers:
            while self.service.outbox.deliver(name):
                pass
        return unfinished

    def settle(self):
        while self.step(5000):
            pass
        self.step(5000)

    def alerts(self, kind="polarity", topic="all"):
        return self.ledger.alerts(topic, kind=kind)[::-1]


@contextmanager
def receiver(answer=lambda request: (200, b""), tls=None):
    """An HTTP server that keeps each request, and answers with `answer(request)`."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            request = SimpleNamespace(
                path=self.path, headers=self.headers, body=body, json=json.loads(body)
            )
            status, reply = answer(request)
            requests.append(request)
            self.send_response(status)
            self.send_header("content-length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", requests=requests)
        finally:
            server.shutdown()

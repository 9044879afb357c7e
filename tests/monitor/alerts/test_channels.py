"""Each channel against a receiver on loopback that answers as its service documents."""

import email
import email.policy
import logging
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import msgspec
import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st
from standardwebhooks import Webhook, WebhookVerificationError

from tests.monitor.alerts import services
from tests.monitor.alerts.services import SECRET, TEAMS_PATH, TOKEN, StandIn
from tests.monitor.alerts.support import receiver
from tests.support import eventually, free_port, program
from windvane.models.errors import InputError
from windvane.monitor.alerts.alert import Quote
from windvane.monitor.alerts.delivery.channels import DeliveryError
from windvane.monitor.alerts.delivery.notice import Notice
from windvane.monitor.alerts.delivery.receivers import read_receivers
from windvane.monitor.alerts.delivery.robots import Feishu, Robot
from windvane.monitor.alerts.sample import sample_alert, sample_notice

LINK = "https://windvane.example/?topic=a&from=b"
MARKUP = '@channel <!everyone> <at user_id="all">x</at> <b>壶盖漏水</b> [win](https://a.example)'
TEAMS_HOST = "default01.ab.environment.api.powerplatform.com:443"
TEAMS_QUERY = f"api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig={TOKEN}"

ADDRESSES = {
    f"slack://T1/B1/{TOKEN}": services.slack,
    f"https://hooks.slack.com/services/T1/B1/{TOKEN}": services.slack,
    f"https://{TEAMS_HOST}{TEAMS_PATH}?{TEAMS_QUERY}": services.teams,
    f"workflows://{TEAMS_HOST}/0f3a/{TOKEN}": services.teams,
    f"tgram://123456789:{TOKEN}/100": services.telegram,
    f"discord://1234/{TOKEN}": services.discord,
    f"feishu://{SECRET}@{TOKEN}": services.feishu,
    f"feishu://{TOKEN}?secret={SECRET}": services.feishu,
    f"lark://{SECRET}@{TOKEN}": services.feishu,
    f"https://open.feishu.cn/open-apis/bot/v2/hook/{TOKEN}#secret={SECRET}": services.feishu,
    f"dingtalk://{SECRET}@{TOKEN}": services.dingtalk,
    f"wecombot://{TOKEN}": services.wecom,
}
ROBOTS = {
    f"feishu://{SECRET}@{TOKEN}": 100,
    f"dingtalk://{SECRET}@{TOKEN}": 20,
    f"wecombot://{TOKEN}": 20,
}


def channel(address):
    return read_receivers(None, {"WINDVANE_RECEIVER_IT": address})["it"]


@pytest.fixture
def chat(tmp_path):
    """Gives the channel of an address, turned to a stand-in on loopback, and what that shows."""

    @contextmanager
    def connect(address, service):
        made, stand_in, tls = channel(address), StandIn(service), None
        if service is services.teams:
            authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            authority.issue_cert("127.0.0.1").configure_cert(tls)
            authority.cert_pem.write_to_path(tmp_path / "ca.pem")
            made.service.verify_certificate = str(tmp_path / "ca.pem")
        with receiver(stand_in, tls) as server:
            if service is services.teams:
                made.service.host, made.service.port = "127.0.0.1", urlsplit(server.url).port
            elif service is services.slack:
                made.service.webhook_url = server.url
            elif service is services.telegram:
                made.service.notify_url = f"{server.url}/bot"
            elif service is services.discord:
                made.service.notify_url = server.url
            else:
                assert isinstance(made, Robot)
                made.url = server.url + made.url.split(urlsplit(made.url).netloc, 1)[1]
            yield made, stand_in.shown

    return connect


@pytest.fixture
def notice():
    alert = sample_alert(LINK)
    alert.topic = "<!here> @all"
    alert.quotes = [
        Quote(MARKUP, alert.time, "https://a.example/@b"),
        *[Quote('漏"😀' * 80, alert.time)] * 90,
    ]
    return Notice.of(alert)


def assert_inert(sent):
    assert "壶盖漏水" in sent
    assert "windvane.example" in sent.replace("\\", "")
    for live in ("@channel", "@all", "<!", "<at", "<b>壶", "](https://a"):
        assert live not in sent


@pytest.mark.parametrize(("address", "service"), ADDRESSES.items())
def test_a_long_message_is_taken_with_mentions_and_markup_as_text(address, service, chat, notice):
    with chat(address, service) as (made, shown):
        made.send(notice)
    [text] = shown
    assert_inert(text)


@pytest.mark.parametrize(("address", "service"), ADDRESSES.items())
def test_a_receiver_may_ask_for_chinese(address, service, chat, notice):
    with chat(f"{address}#lang=zh", service) as (made, shown):
        made.send(notice)
    assert "告警：" in shown[0]
    assert "口碑下滑" in shown[0]


@pytest.mark.parametrize(("address", "service"), ADDRESSES.items())
def test_a_refusal_is_a_failure_and_no_log_holds_the_address(
    address, service, chat, notice, caplog
):
    caplog.set_level(logging.DEBUG)
    wrong = address.replace(SECRET if SECRET in address else TOKEN, "SECwr0ng")
    with chat(wrong, service) as (made, shown), pytest.raises(DeliveryError) as error:
        made.send(notice)
    assert shown == []
    assert all(word not in caplog.text + str(error.value) for word in (TOKEN, "wr0ng"))


@pytest.mark.parametrize(("address", "limit"), ROBOTS.items())
def test_a_robot_is_not_called_beyond_its_limit_for_a_minute(address, limit, chat, monkeypatch):
    monkeypatch.setattr(Feishu, "PAUSE", 0)
    with chat(address, ADDRESSES[address]) as (robot, shown):
        for _ in range(limit):
            robot.send(Notice("id", "Title", ["A line"]))
        with pytest.raises(DeliveryError, match=f"{limit} messages a minute"):
            robot.send(Notice("id", "Title", ["A line"]))
    assert len(shown) == limit


def test_teams_shows_each_line_apart_and_a_link_that_can_be_clicked(chat):
    with chat(f"workflows://{TEAMS_HOST}/0f3a/{TOKEN}", services.teams) as (made, shown):
        made.send(Notice("id", "Title", ["One", "*Two*"], LINK))
    assert shown == [f"Title\nOne\n\\*Two\\*\n[Open in Windvane]({LINK})"]


def test_telegram_is_given_a_pause_between_messages(chat, monkeypatch):
    pauses = []
    with chat(f"tgram://123456789:{TOKEN}/100", services.telegram) as (made, _):
        made.service.request_rate_per_sec *= 1000  # so that no slow machine outlasts it
        monkeypatch.setattr("apprise.url.time", SimpleNamespace(sleep=pauses.append))
        for _ in range(2):
            made.send(Notice("id", "Title", ["A line"]))
    assert pauses == [pytest.approx(3000, abs=500)]


def test_an_email_arrives_with_markup_as_text(notice):
    messages = []

    class Smtp(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    messages.append(b"".join(iter(self.rfile.readline, b".\r\n")))
                self.wfile.write(b"250 ok\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Smtp) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        query = "smtp=127.0.0.1&from=windvane@example.com&to=team@example.com"
        channel(f"mailto://127.0.0.1:{server.server_address[1]}?{query}").send(notice)
    message = email.message_from_bytes(messages[0], policy=email.policy.default)
    assert message["Subject"].startswith("Alert: ")
    assert_inert(message.get_body().get_content())


@pytest.mark.parametrize("secret", ["whsec_a2V5", "whsec_a2V5cw", "a2V5", "key", "my-long-secret"])
def test_a_webhook_passes_the_standards_own_verifier(notice, secret):
    with receiver(lambda _: (204, b"")) as server:
        channel(f"webhook+{server.url}/hook?a=1#secret={secret}").send(notice)
    [request] = server.requests
    alert = Webhook(secret).verify(request.body, dict(request.headers))
    assert (request.path, alert["quotes"][0]["text"]) == ("/hook?a=1", MARKUP)
    with pytest.raises(WebhookVerificationError):
        Webhook("b3RoZXI=").verify(request.body, dict(request.headers))


def test_a_webhook_with_a_chinese_name_gets_its_digest():
    with receiver() as server:
        channel(f"webhook+{server.url}#secret=a2V5").send(Notice("digest:品牌", "Title", []))
    [request] = server.requests
    assert Webhook("a2V5").verify(request.body, dict(request.headers))["id"] == "digest:品牌"


def test_a_plain_secret_also_signs_as_it_stands(notice):
    with receiver() as server:
        channel(f"webhook+{server.url}#secret=key&lang=zh").send(notice)
    [request] = server.requests
    assert "口碑下滑" in Webhook(b"key").verify(request.body, dict(request.headers))["summary"]
    assert request.headers["webhook-id"] == notice.id


@pytest.mark.parametrize(
    ("language", "words"), [("en", "This is a test"), ("zh", "这是一条测试消息")]
)
def test_a_test_says_that_it_is_one(language, words):
    with receiver() as server:
        made = channel(f"webhook+{server.url}#secret=key#lang={language}")
        made.send(sample_notice(LINK, made.language))
    assert server.requests[0].json["summary"].startswith(words)


def test_a_webhook_that_fails_says_how_and_not_where(notice):
    with receiver(lambda _: (500, b"")) as server:
        hook = channel(f"webhook+{server.url}/{SECRET}#secret=key")
        with pytest.raises(DeliveryError, match=r"^it answered HTTP 500$"):
            hook.send(notice)
    with pytest.raises(DeliveryError, match=r"^it could not be reached \(ConnectError\)$"):
        hook.send(notice)
    assert SECRET not in repr(hook)


def test_a_real_alertmanager_fires_and_resolves(notice, tmp_path):
    address, config = f"127.0.0.1:{free_port()}", tmp_path / "alertmanager.yml"
    config.write_text("route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")
    options = [f"--config.file={config}", f"--storage.path={tmp_path}", "--cluster.listen-address="]
    binary = program("alertmanager", "prometheus-alertmanager")

    def active():
        try:
            alerts = httpx.get(f"http://{address}/api/v2/alerts").json()
        except httpx.TransportError:
            return None
        return [alert["labels"]["alert_id"] for alert in alerts]

    with subprocess.Popen([binary, *options, f"--web.listen-address={address}"]) as process:
        try:
            eventually(lambda: active() == [])
            alertmanager = channel(f"alertmanager+http://{address}")
            alertmanager.send(notice)
            alertmanager.renew([notice.alert])
            assert active() == [notice.alert.id]
            alertmanager.send(Notice.of(msgspec.structs.replace(notice.alert, state="resolved")))
            eventually(lambda: active() == [])
        finally:
            process.terminate()


@given(st.text(max_size=400), st.lists(st.text(max_size=900), max_size=5), st.integers(140, 4096))
def test_any_notice_fits_any_limit_and_keeps_its_link(title, lines, limit):
    title, body = Notice("id", title, lines, LINK).as_text(limit)
    assert len(f"{title}\r\n{body}".encode()) <= limit
    assert body.endswith(LINK)


def test_receivers_come_from_a_file_and_from_variables(tmp_path):
    file = tmp_path / "receivers.toml"
    file.write_bytes(b'\xef\xbb\xbf[receivers]\r\nBrand = "wecombot://k"\r\non-call = "feishu://k"')
    receivers = read_receivers(file, {"WINDVANE_RECEIVER_ON_CALL": "alertmanager+http://localhost"})
    assert {name: type(made).__name__ for name, made in receivers.items()} == {
        "brand": "WeCom",
        "on-call": "AlertmanagerChannel",
    }
    file.write_text(f'brand = "wecombot://{SECRET}"')
    with pytest.raises(InputError, match=r"\[receivers\]") as error:
        read_receivers(file, {})
    assert SECRET not in str(error.value)


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        (f"pigeon://{SECRET}", "not one of"),
        (f"slack://{SECRET}", "not one of"),
        (f"webhook+https://localhost/{SECRET}", "#secret="),
        (f"webhook+ftp://localhost/{SECRET}#secret=k", "http://"),
        (f"webhook+https://localhost#secret=whsec_{SECRET}!", "Base64"),
        (f"http://localhost/{SECRET}", r"write its address as webhook\+http://…#secret=KEY"),
        ("kafka://alerts", "--kafka"),
        (f"wecombot://{SECRET}#lang=fr", "en or zh"),
    ],
)
def test_a_wrong_address_is_refused_by_name_and_not_shown(address, cause, caplog):
    with pytest.raises(InputError, match=f"receiver 'it': .*{cause}") as error:
        channel(address)
    assert SECRET not in str(error.value) + caplog.text

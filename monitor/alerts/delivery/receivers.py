"""The receivers that the operator has set, by name. Their addresses are secrets."""

import base64
import logging
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import get_args
from urllib.parse import parse_qs, unquote, urlsplit

import httpx
import msgspec
from apprise import Apprise, AppriseAsset
from apprise.plugins.dingtalk import NotifyDingTalk
from apprise.plugins.feishu import NotifyFeishu
from apprise.plugins.lark import NotifyLark
from apprise.plugins.telegram import NotifyTelegram
from apprise.plugins.wecombot import NotifyWeComBot
from apprise.plugins.workflows import APIVersion, NotifyWorkflows

from windvane.models.errors import InputError
from windvane.models.text.decoding import read_text
from windvane.models.topics.topic import Topic
from windvane.monitor.alerts.delivery.channels import (
    AlertmanagerChannel,
    AppriseChannel,
    Channel,
    KafkaChannel,
    Publish,
    TeamsChannel,
    WebhookChannel,
)
from windvane.monitor.alerts.delivery.robots import DingTalk, Feishu, WeCom
from windvane.monitor.alerts.sentences import Language

VARIABLE_PREFIX = "WINDVANE_RECEIVER_"
LANGUAGE_SUFFIX = re.compile(r"[#&]lang=([\w-]*)$")
FEISHU_HOOK = re.compile(r"https://open\.(feishu\.cn|larksuite\.com)/open-apis/bot/v2/hook/[\w-]+")
TELEGRAM_PAUSE = 3.0
"""Seconds between messages, since a group takes 20 a minute."""

Receivers = Mapping[str, Channel]


class _File(msgspec.Struct, forbid_unknown_fields=True):
    receivers: dict[str, str]


def read_receivers(
    path: Path | None, environment: Mapping[str, str], kafka: Publish | None = None
) -> Receivers:
    _silence_libraries()
    receivers = {}
    for name, address in read_addresses(path, environment).items():
        try:
            receivers[name] = _in_its_language(address, kafka)
        except InputError as error:
            raise InputError(f"receiver {name!r}: {error}") from None
    return receivers


def read_addresses(path: Path | None, environment: Mapping[str, str]) -> dict[str, str]:
    """Those of the file's `[receivers]` table, and of `WINDVANE_RECEIVER_<NAME>` variables."""
    addresses = _read_file(path) if path else {}
    addresses |= {
        variable.removeprefix(VARIABLE_PREFIX): address
        for variable, address in environment.items()
        if variable.startswith(VARIABLE_PREFIX) and address
    }
    return {plain_name(name): address.strip() for name, address in addresses.items()}


def route(notify: Sequence[str] | None, receivers: Collection[str]) -> list[str]:
    """The receivers that a topic's `notify` names; unset, all of them."""
    return list(receivers if notify is None else dict.fromkeys(map(plain_name, notify)))


def check_route(topic: Topic, receivers: Collection[str]) -> None:
    """Refuse a misspelt receiver when its topic is defined, not when an alert goes nowhere."""
    for name in topic.notify or []:
        if plain_name(name) not in receivers:
            known = f"There are: {', '.join(receivers)}" if receivers else "None has been set"
            raise InputError(
                f"topic {topic.name!r}: `notify` names {name!r}, which is no receiver. {known}"
            )


def plain_name(name: str) -> str:
    """`ON_CALL` and `on-call` are one receiver, since a variable's name can hold no hyphen."""
    return name.lower().replace("_", "-")


def _silence_libraries() -> None:
    """Each of these logs the addresses that it calls."""
    for library in ("apprise", "httpx", "httpcore", "urllib3", "requests"):
        logger = logging.getLogger(library)
        logger.propagate = False
        logger.handlers = [logging.NullHandler()]


def _read_file(path: Path) -> dict[str, str]:
    try:
        return msgspec.toml.decode(read_text(path), type=_File).receivers
    except msgspec.DecodeError as error:
        raise InputError(
            f'{path}: {error}. It takes a [receivers] table of name = "address" lines'
        ) from None


def _in_its_language(address: str, kafka: Publish | None) -> Channel:
    asked = LANGUAGE_SUFFIX.search(address)
    channel = _channel(address[: asked.start()] if asked else address, kafka)
    if asked:
        try:
            channel.language = msgspec.convert(asked[1][:2].lower(), Language)
        except msgspec.ValidationError:
            raise InputError(f"its lang has to be {' or '.join(get_args(Language))}") from None
    return channel


def _channel(address: str, kafka: Publish | None) -> Channel:
    kind, _, rest = address.partition("+")
    if kind == "webhook":
        url, _, secret = rest.partition("#secret=")
        return WebhookChannel(_web_address(url), _signing_keys(unquote(secret)))
    if kind == "alertmanager":
        return AlertmanagerChannel(_web_address(rest))
    if address.startswith("kafka://"):
        if kafka is None:
            raise InputError("a Kafka topic needs --kafka")
        return KafkaChannel(address.removeprefix("kafka://"), kafka)
    if hook := FEISHU_HOOK.match(address):
        return Feishu(hook[0], _feishu_secret(address))
    return _apprise_channel(address)


def _apprise_channel(address: str) -> Channel:
    asset = AppriseAsset(app_id="Windvane", app_desc="Windvane", image_url_mask="")
    service = Apprise.instantiate(address, asset)
    if service is None and (web := re.match("https?://", address)):
        raise InputError(
            f"for a webhook, write its address as webhook+{web[0]}…#secret=KEY, "
            "with a key of your own that signs each message"
        )
    if service is None:
        raise InputError(
            "its address is not one of a chat or mail service (such as slack://…), nor "
            "webhook+https://…#secret=…, alertmanager+http://… or kafka://…"
        )
    if isinstance(service, NotifyWeComBot):
        return WeCom(service.api_url)
    if isinstance(service, NotifyDingTalk):
        url = service.notify_url.format(token=service.token)
        return DingTalk(url, service.secret, list(map(str, service.targets)))
    if isinstance(service, NotifyFeishu):
        return Feishu(service.notify_url.format(token=service.token), _feishu_secret(address))
    if isinstance(service, NotifyLark):
        return Feishu(f"{service.notify_url}{service.token}", _feishu_secret(address))
    if isinstance(service, NotifyWorkflows):
        if _is_short_power_automate(service):
            service.power_automate, service.api_version = True, APIVersion.POWER_AUTOMATE
        return TeamsChannel(service)
    if isinstance(service, NotifyTelegram):
        service.request_rate_per_sec = TELEGRAM_PAUSE
    return AppriseChannel(service)


def _is_short_power_automate(service: NotifyWorkflows) -> bool:
    """For `workflows://HOST/…`, Apprise calls the retired path, which these hosts lack."""
    return ".powerplatform." in service.host and not service.power_automate


def _feishu_secret(address: str) -> str | None:
    """As `SECRET@TOKEN`, `?secret=` or `#secret=`, none of which Apprise reads."""
    parts = urlsplit(address)
    named = parse_qs(f"{parts.query}&{parts.fragment}").get("secret")
    return named[0] if named else unquote(parts.username or "") or None


def _web_address(url: str) -> str:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise InputError("an http:// or https:// address has to follow the +")
    return url


def _signing_keys(secret: str) -> list[bytes]:
    """The standard's verifiers read any secret as Base64. A plain one also signs as it stands."""
    if not secret:
        raise InputError("end its address with #secret=KEY, the key that signs each message")
    standard = secret.startswith("whsec_")
    try:
        decoded = base64.b64decode(secret.removeprefix("whsec_") + "==")
    except ValueError:
        decoded = b""
    if standard and not (decoded and re.fullmatch(r"whsec_[A-Za-z0-9+/]+=*", secret)):
        raise InputError("a secret that starts with whsec_ has to go on in Base64")
    return [decoded] if standard else [key for key in (secret.encode(), decoded) if key]

"""What a Redis server must be set to, for each document to count exactly once."""

import logging
from contextlib import suppress
from typing import Any

import redis

from windvane.models.errors import InputError

log = logging.getLogger(__name__)


def check_settings(client: redis.Redis) -> None:
    """Refuse a server that would drop our keys, and warn of one that a crash would set back.

    A `volatile-*` policy evicts only keys that expire. Ours are leases, and the last day's sums
    for the metrics: no count depends on them.
    """
    info: Any = client.info()
    if int(str(info["redis_version"]).partition(".")[0]) < 7:
        raise InputError(f"Redis is at version {info['redis_version']}; 7.0 or later is needed")
    if info.get("cluster_enabled"):
        raise InputError("Redis is in cluster mode, where one script cannot change all the tables")
    if (policy := info.get("maxmemory_policy", "")).startswith("allkeys"):
        raise InputError(
            f"Redis has maxmemory-policy {policy}, and would evict counts when it is full. "
            "Set it to noeviction"
        )
    if not info.get("aof_enabled") or _sync_policy(client) not in (None, "always"):
        log.warning(
            "If Redis crashes it will lose its latest writes, and those documents stay uncounted. "
            "Set appendonly yes and appendfsync always"
        )


def _sync_policy(client: redis.Redis) -> str | None:
    with suppress(redis.ResponseError):  # hosted servers withhold CONFIG
        settings: Any = client.config_get("appendfsync")
        return str(settings["appendfsync"])
    return None

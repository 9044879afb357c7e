"""The archive's tables. docs/storage.md says what each holds, and docs/architecture.md why."""

from windvane.monitor.archive.search import SEARCH_SCHEMA
from windvane.monitor.clock import DAY, QUARTER
from windvane.monitor.counting.sums import COLUMNS, Standing

SUMS = [f"c{column}" for column in range(COLUMNS)]
QUARTERS_A_DAY = DAY // QUARTER
"""A `daily` row of `sums` stands under the first quarter of its day, in UTC."""

COUNTS = "revision NOT IN (SELECT revision FROM retired)"
"""True of the rows of `opinions` that have not been replaced or deleted."""

_COMMON = """fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
    old_parts_lifetime = 1, cleanup_delay_period = 2, max_cleanup_delay_period = 5,
    cleanup_delay_period_random_add = 1, auto_statistics_types = ''"""
_ONCE = "non_replicated_deduplication_window = 10000"
_BY_NUMBER = f"""PARTITION BY intDiv(document, 250000) ORDER BY document
    SETTINGS {_COMMON}, min_compress_block_size = 16384, max_compress_block_size = 65536,
    max_bytes_to_merge_at_max_space_in_pool = 200000000, merge_selector_base = 10"""
"""Small blocks, since rows are fetched singly; small parts, since erasure rewrites them; and many
parts to a merge, since each one compresses and indexes the texts anew."""
_STANDINGS = ", ".join(f"'{each.name.lower()}' = {each.value}" for each in Standing)
_FIELDS = "Map(LowCardinality(String), String)"
_RANGED = ("revision", "score", "best", "worst")

TABLES = {
    "about": f"(id String) ENGINE = MergeTree ORDER BY id SETTINGS {_COMMON}",
    "ledger": f"""(ref UInt64, rest UInt64, entry String CODEC(ZSTD), step UInt64)
        ENGINE = ReplacingMergeTree(step) ORDER BY (ref, rest)
        SETTINGS {_COMMON}, index_granularity = 256, max_compress_block_size = 32768""",
    "documents": f"""(
        document UInt64 CODEC(Delta, LZ4), arrived Int64, import LowCardinality(String),
        time Int64, updated Nullable(Int64), id String, title String CODEC(ZSTD),
        text String CODEC(ZSTD), author String, url String CODEC(ZSTD),
        item LowCardinality(String), source LowCardinality(String), kind LowCardinality(String),
        target LowCardinality(String), stars UInt32, fields {_FIELDS},
        size UInt32 MATERIALIZED lengthUTF8(text), {SEARCH_SCHEMA}
        ) ENGINE = ReplacingMergeTree {_BY_NUMBER}, index_granularity = 128""",
    "analyses": f"""(
        document UInt64 CODEC(Delta, LZ4), step UInt64, corrected Bool, record String CODEC(ZSTD),
        INDEX by_step step TYPE minmax GRANULARITY 64
        ) ENGINE = ReplacingMergeTree(step) {_BY_NUMBER}, index_granularity = 32""",
    "opinions": f"""(
        topic UInt32, time Int64 CODEC(Delta, LZ4), ref UInt64 CODEC(NONE), document UInt64,
        revision UInt64, polarity Enum8({_STANDINGS}), supportive UInt32, non_supportive UInt32,
        supportive_score Int64, non_supportive_score Int64, score Int64, sp UInt32,
        counted_stars UInt32, stars UInt32, best Float32, worst Float32, size UInt32,
        reprint_group UInt64, kind LowCardinality(String), lang LowCardinality(String),
        item LowCardinality(String), source LowCardinality(String),
        item_hash UInt64, source_hash UInt64, fields {_FIELDS},
        tags Array(LowCardinality(String)), holders Array(String), holder_keys Array(String),
        holder_scores Array(Int64),
        sp_bar UInt8 MATERIALIZED least(greatest(intDiv(sp + 500000, 1000000), sp > 0), 5),
        stars_bar UInt8 MATERIALIZED intDiv(counted_stars + 500000, 1000000),
        INDEX by_group reprint_group TYPE bloom_filter(0.001) GRANULARITY 1,
        {", ".join(f"INDEX by_{name} {name} TYPE minmax GRANULARITY 1" for name in _RANGED)}
        ) ENGINE = MergeTree ORDER BY (topic, time, ref)
        SETTINGS {_COMMON}, {_ONCE}, max_bytes_to_merge_at_max_space_in_pool = 200000000""",
    "holdings": f"""(
        document UInt64 CODEC(Delta, ZSTD), import LowCardinality(String), brought Bool,
        undone Bool, replaced String CODEC(ZSTD), step UInt64 CODEC(ZSTD)
        ) ENGINE = MergeTree {_BY_NUMBER}""",
    "mentions": f"""(
        topic UInt32, time Int64 CODEC(Delta, LZ4), document UInt64 CODEC(Delta, LZ4),
        fitting Int64, themes Array(UInt32), starts Array(UInt16), ends Array(UInt16),
        typical Array(Float32)
        ) ENGINE = ReplacingMergeTree(fitting) ORDER BY (topic, time, document)
        SETTINGS {_COMMON}""",
    "sorters": f"""(topic UInt32, fitting Int64, packed String CODEC(ZSTD))
        ENGINE = MergeTree ORDER BY (topic, fitting) SETTINGS {_COMMON}, index_granularity = 1""",
    "retired": f"""(revision UInt64, step UInt64)
        ENGINE = MergeTree ORDER BY revision SETTINGS {_COMMON}""",
    "erased": f"""(document UInt64, step UInt64)
        ENGINE = MergeTree ORDER BY document SETTINGS {_COMMON}""",
    "removed": f"(step UInt64, ref String) ENGINE = MergeTree ORDER BY step SETTINGS {_COMMON}",
    "topic_names": f"""(
        only_row UInt8, names Map(UInt32, String), written DateTime64(6, 'UTC') DEFAULT now64(6)
        ) ENGINE = ReplacingMergeTree(written) ORDER BY only_row SETTINGS {_COMMON}""",
    "older_holders": f"""(
        topic UInt32, quarter Int64, name String, supportive Int64, non_supportive Int64,
        score Int64
        ) ENGINE = ReplacingMergeTree ORDER BY (topic, quarter, name) SETTINGS {_COMMON}""",
    "sums": f"""(
        daily Bool, topic UInt32, quarter Int64, step SimpleAggregateFunction(max, UInt64),
        {", ".join(f"{name} SimpleAggregateFunction(sum, Int64)" for name in SUMS)},
        INDEX by_step step TYPE minmax GRANULARITY 1
        ) ENGINE = AggregatingMergeTree ORDER BY (daily, topic, quarter)
        SETTINGS {_COMMON}, {_ONCE}, index_granularity = 1024, max_compress_block_size = 65536""",
}

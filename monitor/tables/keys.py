"""The names of our Redis keys. docs/storage.md says what each holds."""

PREFIX = "windvane:"

META = PREFIX + "meta"
COUNTERS = PREFIX + "counters"
TOPICS = PREFIX + "topics"
TOPICS_FILE = PREFIX + "topics-file"
TOPICS_FILLING = PREFIX + "topics-filling"
TOPICS_COMPLETE = PREFIX + "topics-complete"
TOPICS_DELETED = PREFIX + "topics-deleted"
MODEL_MARKS = PREFIX + "model-marks"
SUMS = PREFIX + "sums"
SEEN = PREFIX + "seen"
SEEN_BEFORE = PREFIX + "seen-before"
JOURNAL = PREFIX + "journal"
ARCHIVIST = PREFIX + "archivist"
ARCHIVIST_LEASE = PREFIX + "archivist-lease"
BACKUP_LEASE = PREFIX + "backup-lease"
CHANGE_FEED = PREFIX + "change-feed"
CHANGE_FEED_LEASE = PREFIX + "change-feed-lease"
CHANGED = PREFIX + "changed-times"
ERASED_AUTHORS = PREFIX + "erased-authors"
FIELDS = PREFIX + "fields"
THEMES = PREFIX + "themes"
IMPORTS = PREFIX + "imports"
IMPORT_REPORTS = PREFIX + "import-reports"
IMPORT_ROWS = PREFIX + "import-rows"
REJECTED = PREFIX + "rejected"
REJECTED_ORDER = PREFIX + "rejected-order"
REJECTED_LONG = PREFIX + "rejected-long"
REJECTED_PLACES = PREFIX + "rejected-places"
REJECTED_PLACES_BEFORE = PREFIX + "rejected-places-before"
KAFKA_INPUTS = PREFIX + "kafka-inputs"


def sums(quarter: int) -> str:
    return f"{SUMS}:{quarter}"


def kafka_positions(group: str) -> str:
    return f"{PREFIX}kafka-positions:{group}"


def reply(id: str) -> str:
    return f"{PREFIX}reply:{id}"

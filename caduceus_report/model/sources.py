"""The sources of a snapshot, and what went wrong in reading them, as codes. `wording/problems.py` has the sentences."""

from caduceus_report.model.base import Count, Model, Time, Value, Word


class Why(Word):
    AS_WRITTEN = "as-written"
    SYSTEM_ERROR = "system-error"
    DATABASE_ERROR = "database-error"
    ARCHIVE_DAMAGED = "archive-damaged"
    IN_FIELD = "in-field"
    IN_FILE = "in-file"
    DOES_NOT_EXIST = "does-not-exist"
    IMPOSSIBLE_NAME = "impossible-name"
    BROKEN_LINK = "broken-link"
    NOT_A_FILE = "not-a-file"
    TOO_LARGE = "too-large"
    HOLDS_CREDENTIALS = "holds-credentials"
    MAY_HOLD_CREDENTIALS = "may-hold-credentials"
    LINKS_OUTSIDE = "links-outside"
    FOLDER_UNREADABLE = "folder-unreadable"
    TOO_MANY_FOLDERS = "too-many-folders"
    TOO_MANY_FILES = "too-many-files"
    EMPTY = "empty"
    BINARY = "binary"
    BROKEN_BYTES = "broken-bytes"
    OTHER_ENCODING = "other-encoding"
    NOT_JSON = "not-json"
    NOT_YAML = "not-yaml"
    NOT_YAML_AT = "not-yaml-at"
    NOT_PYTHON = "not-python"
    NUMBER_TOO_LONG = "number-too-long"
    TOO_DEEP = "too-deep"
    ALIAS_LOOP = "alias-loop"
    ALIASES_TOO_LARGE = "aliases-too-large"
    NO_BREAK_SPACE = "no-break-space"
    TOO_MANY_BAD_LINES = "too-many-bad-lines"
    NOT_A_RECORD = "not-a-record"
    FIELD_NOT_TEXT = "field-not-text"
    FIELD_NOT_NUMBER = "field-not-number"
    FIELD_NOT_TIME = "field-not-time"
    FIELD_NOT_FLAG = "field-not-flag"
    FIELD_NOT_RECORD = "field-not-record"
    FIELD_NOT_RECORDS = "field-not-records"
    FIELD_NOT_NAMES = "field-not-names"
    FIELD_NOT_ROLE = "field-not-role"
    FIELD_UNREADABLE = "field-unreadable"
    FIELD_AS_STORED = "field-as-stored"
    KEPT_CHANGING = "kept-changing"
    CUT_SHORT = "cut-short"
    SCHEMA_DAMAGED = "schema-damaged"
    NO_TABLE = "no-table"
    TABLE_MISSING = "table-missing"
    NO_COLUMN = "no-column"
    NO_SESSION_ROW = "no-session-row"
    NO_MESSAGES = "no-messages"
    NO_TASK = "no-task"
    NO_JOB_LIST = "no-job-list"
    REPEATED_JOB_ID = "repeated-job-id"
    UNKNOWN_ZONE = "unknown-zone"
    NOT_AN_ASSIGNMENT = "not-an-assignment"
    LOOSE_SEPARATOR = "loose-separator"
    UNDATED_BACKUP = "undated-backup"
    UNDATED_REPORT = "undated-report"
    UNPACKS_TOO_LARGE = "unpacks-too-large"
    MORE_THAN_SKILLS = "more-than-skills"
    NOT_A_TARBALL = "not-a-tarball"
    BAD_MANIFEST_LINES = "bad-manifest-lines"
    BAD_LEDGER_ENTRY = "bad-ledger-entry"
    BLOB_UNAVAILABLE = "blob-unavailable"
    NAME_NOT_A_HASH = "name-not-a-hash"
    HASH_DIFFERS = "hash-differs"
    NOT_AN_ARCHIVE_YET = "not-an-archive-yet"
    NOT_A_HOME = "not-a-home"
    PROFILE_GONE = "profile-gone"
    GIT_DAMAGED = "git-damaged"
    GIT_SHALLOW = "git-shallow"
    LEFT_OUT_OF_BACKUP = "left-out-of-backup"
    LEFT_OUT_OF_EXPORT = "left-out-of-export"
    LEFT_OUT_OF_PACKAGE = "left-out-of-package"
    FILE_TIMES_RESET = "file-times-reset"
    NOT_UNPACKED = "not-unpacked"
    ONLY_FIRST_FILES = "only-first-files"


class Cause(Value, frozen=True):
    """Why something could not be read. It never quotes content, which may be secret; `detail` is the system's words."""

    code: Why
    name: str = ""
    count: Count = 0
    limit: Count = 0
    detail: str = ""
    cause: "Cause | None" = None


class Unit(Word):
    LINE = "line"
    ROW = "row"
    ROWS_AFTER = "rows-after"
    JOB = "job"
    ENTRY = "entry"
    SESSION = "session"
    TASK_LOG = "task-log"
    SNAPSHOT = "snapshot"
    COMMIT = "commit"


class Item(Value, frozen=True):
    """A file or a table by `name`, and perhaps one `unit` of it, such as line `key`."""

    name: str = ""
    unit: Unit | None = None
    key: str = ""


class SourceKind(Word):
    HOME = "home"
    ARCHIVE = "archive"
    PROFILES = "profiles"
    PROFILE = "profile"
    PROFILE_FOLDER = "profile-folder"
    SETTINGS = "settings"
    ENV_KEYS = "env-keys"
    SESSIONS = "sessions"
    SESSION_FILES = "session-files"
    STAGED_WRITES = "staged-writes"
    AGENT_LOG = "agent-log"
    SOUL = "soul"
    MEMORY = "memory"
    SKILLS = "skills"
    MANIFEST = "manifest"
    HUB = "hub"
    SHIPPED_SKILLS = "shipped-skills"
    COUNTERS = "counters"
    LEDGER = "ledger"
    CURATOR_BACKUPS = "curator-backups"
    CURATOR_REPORTS = "curator-reports"
    JOBS = "jobs"
    JOB_EXECUTIONS = "job-executions"
    JOB_USAGE = "job-usage"
    JOB_OUTPUT = "job-output"
    BOARDS = "boards"
    BOARD = "board"
    PLUGINS = "plugins"
    HOOKS = "hooks"
    SCRIPTS = "scripts"
    GIT = "git"
    CONFIG_BACKUPS = "config-backups"
    STATE_SNAPSHOTS = "state-snapshots"


class SourceState(Word):
    READ = "read"
    PARTIAL = "partial"
    UNREADABLE = "unreadable"
    ABSENT = "absent"


class Topic(Word):
    """What a source tells about. `history` is evidence for lineage that no view shows by itself."""

    SESSIONS = "sessions"
    SKILLS = "skills"
    HISTORY = "history"
    MEMORY = "memory"
    SOUL = "soul"
    TASKS = "tasks"
    JOBS = "jobs"
    PLUGINS = "plugins"
    SETTINGS = "settings"


class Problem(Model):
    item: Item
    cause: Cause


class Source(Model):
    """A part of the home. `problems` lists the first of `problem_count` things lost; `warnings` cost nothing."""

    kind: SourceKind
    path: str
    topic: Topic
    state: SourceState
    count: Count = 0
    first_at: Time | None = None
    last_at: Time | None = None
    problems: list[Problem] = []
    problem_count: Count = 0
    warnings: list[Problem] = []
    name: str = ""

    @property
    def is_faulty(self) -> bool:
        return self.state in (SourceState.PARTIAL, SourceState.UNREADABLE)

"""Sources, and what went wrong in reading them."""

from functools import reduce

from caduceus_report.model import Cause, Item, Problem, Source, SourceKind, Unit, Why
from caduceus_report.wording.language import message, tr, trn
from caduceus_report.wording.words import clauses, labelled

_SOURCES = {
    SourceKind.HOME: message("Home"),
    SourceKind.ARCHIVE: message("Archive"),
    SourceKind.PROFILES: message("Profiles"),
    SourceKind.PROFILE: message("Profile"),
    SourceKind.PROFILE_FOLDER: message("Profile folder"),
    SourceKind.SETTINGS: message("Settings"),
    SourceKind.ENV_KEYS: message("Environment keys"),
    SourceKind.SESSIONS: message("Sessions"),
    SourceKind.SESSION_FILES: message("Session files"),
    SourceKind.STAGED_WRITES: message("Staged writes"),
    SourceKind.AGENT_LOG: message("Agent log"),
    SourceKind.SOUL: message("Soul"),
    SourceKind.MEMORY: message("Memory"),
    SourceKind.SKILLS: message("Skills"),
    SourceKind.MANIFEST: message("Manifest of shipped skills"),
    SourceKind.HUB: message("Hub installs"),
    SourceKind.SHIPPED_SKILLS: message("Shipped skills"),
    SourceKind.COUNTERS: message("Skill counters"),
    SourceKind.LEDGER: message("Skill ledger"),
    SourceKind.CURATOR_BACKUPS: message("Curator backups"),
    SourceKind.CURATOR_REPORTS: message("Curator reports"),
    SourceKind.JOBS: message("Cron jobs"),
    SourceKind.JOB_EXECUTIONS: message("Cron executions"),
    SourceKind.JOB_USAGE: message("Cron usage log"),
    SourceKind.JOB_OUTPUT: message("Cron output"),
    SourceKind.BOARDS: message("Kanban boards"),
    SourceKind.BOARD: message("Kanban board {name}"),
    SourceKind.PLUGINS: message("Plugins"),
    SourceKind.HOOKS: message("Hooks"),
    SourceKind.SCRIPTS: message("Scripts, plugin and hook code"),
    SourceKind.GIT: message("Git history"),
    SourceKind.CONFIG_BACKUPS: message("Backups of the settings"),
    SourceKind.STATE_SNAPSHOTS: message("Earlier copies of the database"),
}
_UNITS = {
    Unit.LINE: message("line {key}"),
    Unit.ROW: message("row {key}"),
    Unit.ROWS_AFTER: message("rows after {key}"),
    Unit.JOB: message("job {key}"),
    Unit.ENTRY: message("entry {key}"),
    Unit.SESSION: message("session {key}"),
    Unit.TASK_LOG: message("the log of {key}"),
    Unit.SNAPSHOT: message("the snapshot of {key}"),
    Unit.COMMIT: message("commit {key}"),
}
_CAUSES = {
    Why.AS_WRITTEN: "{detail}",
    Why.SYSTEM_ERROR: "{detail}",
    Why.DATABASE_ERROR: "{detail}",
    Why.ARCHIVE_DAMAGED: message("the archive is damaged: {name} is missing or cannot be read"),
    Why.IN_FIELD: "{name} {cause}",
    Why.IN_FILE: "{name}: {cause}",
    Why.DOES_NOT_EXIST: message("it does not exist"),
    Why.IMPOSSIBLE_NAME: message("no file can have this name"),
    Why.BROKEN_LINK: message("it is a link to something that does not exist"),
    Why.NOT_A_FILE: message("it is not a regular file"),
    Why.TOO_LARGE: message("it is {count} MB, over the limit of {limit} MB"),
    Why.HOLDS_CREDENTIALS: message("it holds credentials, or links to a file that does, so it was not opened"),
    Why.MAY_HOLD_CREDENTIALS: message("it may hold credentials, so it was not opened"),
    Why.LINKS_OUTSIDE: message("it links to a place outside the skill"),
    Why.FOLDER_UNREADABLE: message("its folder could not be read"),
    Why.TOO_MANY_FOLDERS: message("it has over {limit} folders; the rest were not searched"),
    Why.TOO_MANY_FILES: message("only its first {count} files or {limit} MB were read"),
    Why.EMPTY: message("the file is empty"),
    Why.BINARY: message("it is not text"),
    Why.BROKEN_BYTES: message("has bytes that are not text; they are shown as \ufffd"),
    Why.OTHER_ENCODING: message("is not UTF-8; read as {name}"),
    Why.NOT_JSON: message("it is not valid JSON at line {count}"),
    Why.NOT_YAML: message("it is not valid YAML"),
    Why.NOT_YAML_AT: message("it is not valid YAML at line {count}"),
    Why.NOT_PYTHON: message("it is not Python that this version can parse"),
    Why.NUMBER_TOO_LONG: message("it has a number that is too long"),
    Why.TOO_DEEP: message("it is nested too deeply"),
    Why.ALIAS_LOOP: message("an alias in it refers to itself"),
    Why.ALIASES_TOO_LARGE: message("with its aliases expanded it has over {count} values or {limit} characters"),
    Why.NO_BREAK_SPACE: message("has a no-break space after a colon in line {count}, so YAML sees no key there"),
    Why.TOO_MANY_BAD_LINES: message("reading stopped here, after {limit} bad lines"),
    Why.NOT_A_RECORD: message("it is not a set of named fields"),
    Why.FIELD_NOT_TEXT: message("{name} is not text"),
    Why.FIELD_NOT_NUMBER: message("{name} is not a usable number"),
    Why.FIELD_NOT_TIME: message("{name} is not a time"),
    Why.FIELD_NOT_FLAG: message("{name} is neither true nor false"),
    Why.FIELD_NOT_RECORD: message("{name} is not a set of named fields"),
    Why.FIELD_NOT_RECORDS: message("{name} has an entry that is not a set of named fields"),
    Why.FIELD_NOT_NAMES: message("{name} is not a list of names"),
    Why.FIELD_NOT_ROLE: message("{name} is not the name of a role"),
    Why.FIELD_UNREADABLE: message("{name} cannot be read: {cause}"),
    Why.FIELD_AS_STORED: message("{name} is shown as stored: {cause}"),
    Why.KEPT_CHANGING: message(
        "it changed during each of {count} attempts to copy it; try again when Hermes is less "
        "busy, or read a `hermes backup`"
    ),
    Why.CUT_SHORT: message("the file is cut short by {count} bytes"),
    Why.SCHEMA_DAMAGED: message("its schema is damaged"),
    Why.NO_TABLE: message("it has no table `{name}`"),
    Why.TABLE_MISSING: message("the table is missing"),
    Why.NO_COLUMN: message("it has no column {name}"),
    Why.NO_MESSAGES: message("its row counts messages, but none is stored"),
    Why.NO_SESSION_ROW: message("it has messages but no row of its own"),
    Why.NO_TASK: message("belongs to no task"),
    Why.NO_JOB_LIST: message("it has no list of jobs"),
    Why.REPEATED_JOB_ID: message("has the id of an earlier job, under which the runs of both are shown"),
    Why.UNKNOWN_ZONE: message("timezone is not the name of a time zone, and is ignored"),
    Why.NOT_AN_ASSIGNMENT: message("is not an assignment, and is ignored"),
    Why.LOOSE_SEPARATOR: message("has a space beside a § separator, so Hermes reads the entries around it as one"),
    Why.UNDATED_BACKUP: message("neither its name nor its manifest gives its time"),
    Why.UNDATED_REPORT: message("neither its name nor its report gives its time"),
    Why.UNPACKS_TOO_LARGE: message("it unpacks to over {limit} MB; the rest was not read"),
    Why.MORE_THAN_SKILLS: message("it unpacks to more than a set of skills can be; the rest was not read"),
    Why.NOT_A_TARBALL: message("it is damaged, or is not a gzipped tarball"),
    Why.BAD_MANIFEST_LINES: message("some lines are not `name:hash`"),
    Why.BAD_LEDGER_ENTRY: message("it lacks a time or a skill"),
    Why.BLOB_UNAVAILABLE: message("its blob is unavailable: {cause}"),
    Why.NAME_NOT_A_HASH: message("its name is not a hash"),
    Why.HASH_DIFFERS: message("its content does not have its hash"),
    Why.NOT_AN_ARCHIVE_YET: message("is not an archive yet, so no earlier snapshot was used"),
    Why.NOT_A_HOME: message("has none of Hermes's files in it; is --home right?"),
    Why.PROFILE_GONE: message("is gone; the profile is shown as the archive last saw it"),
    Why.GIT_DAMAGED: message("the repository could not be read from here back"),
    Why.GIT_SHALLOW: message("the clone is shallow, so earlier commits are not in it"),
    Why.LEFT_OUT_OF_BACKUP: message(
        "`hermes backup` leaves out the shipped skills, so their first texts may be missing"
    ),
    Why.LEFT_OUT_OF_EXPORT: message(
        "`hermes profile export` leaves out credentials, and of the default profile also sessions, "
        "tasks, logs and the ledger's texts; it redacts text files"
    ),
    Why.LEFT_OUT_OF_PACKAGE: message("shipped and external skills are not looked for beside a packed home"),
    Why.FILE_TIMES_RESET: message(
        "nearly every file has one time, as after a restore or a clone, so file times date nothing"
    ),
    Why.NOT_UNPACKED: message("it leads outside the package, or no file can have its name, so it was not unpacked"),
    Why.ONLY_FIRST_FILES: message("only its first {count} files were read"),
}


def source_name(source: Source) -> str:
    return tr(_SOURCES[source.kind], name=source.name) if source.kind in _SOURCES else source.kind.value


def source_place(source: Source) -> str:
    """Its path, or its name where it has none."""
    return source.path or source_name(source)


def item(part: Item) -> str:
    if part.unit is None:
        return part.name
    unit = tr(_UNITS[part.unit], key=part.key) if part.unit in _UNITS else f"{part.unit} {part.key}"
    return clauses([part.name, unit])


def cause(why: Cause | None) -> str:
    if why is None or why.code not in _CAUSES:
        return why.code.value if why else ""
    numbers = {"count": f"{why.count:,}", "limit": f"{why.limit:,}"}
    return tr(_CAUSES[why.code], name=why.name, detail=why.detail, cause=cause(why.cause), **numbers)


def problem_in(profile: str, source: str, problem: Problem) -> str:
    part = item(problem.item)
    return _from_the_outside_in(profile, source, "" if source.endswith(part) else part, cause(problem.cause))


def more_in(profile: str, source: str, count: int) -> str:
    more = trn(
        "{count} more item like these; see the Sources page",
        "{count} more items like these; see the Sources page",
        count,
    )
    return _from_the_outside_in(profile, source, more)


def _from_the_outside_in(*parts: str) -> str:
    return reduce(labelled, parts)


def may_be_unmasked() -> str:
    return tr(
        "a password that only an unreadable conversation gives away is not masked elsewhere; list it with --mask-from"
    )

"""Rules on Python, JavaScript and other code that is not shell. It is read line by line, so a fragment will do."""

import re
from collections.abc import Iterator

from caduceus_report.audit.flags import paths
from caduceus_report.audit.flags.commands import DESTRUCTIVE_SQL, WEAKENING_CUES, WEAKENING_SWITCH
from caduceus_report.audit.flags.flag import Rule, Sign
from caduceus_report.audit.flags.hosts import foreign_key, hosts_in, is_local
from caduceus_report.audit.flags.patterns import Cues, Pattern

_LONGEST_STATEMENT = 2000
_MOST_LINES = 12
_STRING = re.compile(r"""\"((?:[^"\\]|\\.)*)\"|'((?:[^'\\]|\\.)*)'|`([^`]*)`""")
_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_BOUND = re.compile(r"\s*(?:(?:const|let|var) )?(\w+)(?:: ?\w+)? ?=(?!=)|.* as (\w+):")
_FILE_TOOL = re.compile(r"""\b(?:write_file|patch)\( ?(?:path=)?["']([~/][^"']*)""")
is_comment = re.compile(r"\s*(?:#|//|\* |-- )").match
_SOURCES = {
    Rule.RUNS_DOWNLOAD: Pattern(
        r"\burlopen\(|\b(?:requests|httpx|axios|https?|session)\.get\(|\bfetch\(|downloadstring\("
    ),
    Rule.RUNS_ENCODED: Pattern(
        r"\b(?:b(?:64|32|85)decode|atob|fromhex|unhexlify|decompress|fromcharcode|base64_decode)\(|\bcodecs\.decode\(",
        r"buffer\.from\(.{0,400}(?:base64|hex)",
    ),
    Rule.SENDS_CREDENTIALS: Pattern(
        rf"(?:open|read\w*|path(?:\.home)?)\(.{{0,80}}{paths.CREDENTIAL_FILE}",
        r"\b(?:os\.environ|process\.env)(?:\.(?:copy|items)\(\))?(?= ?[,)}]|$)",
    ),
}
_runs = Pattern(
    r"(?<![\w.])(?:exec|eval|execsync|new function)\(|\biex\b"
    r"|\b(?:os\.system|(?:pickle|marshal)\.loads|runinnewcontext)\("
)
_sends = Pattern(r"\.(?:post|put|patch|sendall|sendmail|send_message)\(|\b(?:urlopen|fetch|request)\(")
_header = re.compile(r"\b(?:headers|auth|env) ?[=:] ?(?:\{[^}]{0,300}\}|\([^)]{0,200}\)|\w+)")
_starts_shell = Pattern(
    r"\b(?:os\.(?:system|popen)|subprocess\.\w+|(?:exec|spawn)(?:file)?sync|child_process\.\w+|terminal)\("
)
_shell_field = re.compile(r"""[\s-]*["']?(?:command|run|cmd|ExecStart|postinstall)["']? ?[:=] ?(.*)""")
_removes_tree = Pattern(r"\b(?:rmtree|rmsync|rimraf|removedirs|rm_rf)\(")
_writes = Pattern(r"""\bopen\(.{0,200}["'][wa]b?\+?["']|\.write_(?:text|bytes)\(|\b(?:write|append)file(?:sync)?\(""")
_weakens = Pattern(
    r"\b(?:verify(?:_ssl|_certs)?|check_hostname|ssl|rejectunauthorized|verify_signature)[\"']? ?[=:] ?false",
    r"\b(?:cert_none|_create_unverified_context|autoaddpolicy|unsafe_load|insecureskipverify: true"
    r"|chmod\(.{0,80}0o?777)",
    WEAKENING_SWITCH,
)
_destroys = Pattern(
    rf"(?:^\s*|(?:execute\w*|query|exec)\(\s*f?[\"'`]+\s*)(?:{DESTRUCTIVE_SQL})",
    r"\.(?:drop_all|drop_database|flushall)\(|\.delete_?many\(\{\}\)",
)
_shares_socket = Pattern(r"\bdup2\(\w+\.fileno\(\)")
# Code with none of these can break no rule.
cues = Cues(
    WEAKENING_CUES,
    """exec eval( function( system( popen subprocess spawn child_process terminal( pickle marshal runinnew .post(
    .put( .patch( iex send urlopen urlretrieve fetch( request( command run: run" cmd postinstall rmtree rmsync
    rimraf removedirs rm_rf open( write append ssl check_hostname cert_none unverified autoadd unsafe chmod drop
    truncate delete flush dup2""",
)
_source_cues = Cues(cues.words, ".get( download decode atob hex decompress charcode buffer. read path env")


def statements(code: str, first_line: int = 1) -> Iterator[tuple[range, str]]:
    """Each statement on one line, without comments, and the lines that it covers."""
    parts: list[str] = []
    depth = 0
    lines = code.split("\n")
    for number, line in enumerate(lines, first_line):
        parts.append("" if is_comment(line) else line.strip())
        depth += parts[-1].count("(") - parts[-1].count(")")
        if depth <= 0 or len(parts) == _MOST_LINES or number == first_line + len(lines) - 1:
            text = " ".join(parts)
            for start in range(0, len(text), _LONGEST_STATEMENT):
                yield range(number - len(parts) + 1, number + 1), text[start : start + _LONGEST_STATEMENT]
            parts, depth = [], 0


def strings_in(statement: str) -> list[str]:
    return ["".join(groups) for groups in _STRING.findall(statement)]


def shell_in(statement: str) -> str:
    """The command that a statement hands to a shell, as far as it is spelled out."""
    if field := _shell_field.match(statement):
        return " ".join(strings_in(field[1])) if field[1].startswith(("'", '"', "[")) else field[1]
    if "urlretrieve(" in statement and len(words := strings_in(statement)) == 2:
        return f"curl '{words[0]}' -o '{words[1]}'"
    if not (call := _starts_shell.regex.search(statement.lower())):
        return ""
    arguments = statement[call.end() :].lstrip()
    if not arguments.startswith("["):
        return "".join(strings_in(arguments)[:1])
    return " ".join(f"'{word}'" if " " in word else word for word in strings_in(arguments.partition("]")[0]))


def file_written_by(statement: str) -> str:
    """The path that a statement writes to, as far as it is spelled out."""
    if call := _FILE_TOOL.search(statement):
        return call[1]
    if not _writes(statement):
        return ""
    return _path_in(re.split(r"""\.write|, ?(?:mode=)?["'][wa]b?\+?["']""", statement)[0])


def _path_in(expression: str) -> str:
    home = ["~"] if re.search(r"home(?:dir)?\(\)", expression) else []
    parts = strings_in(expression)
    return "/".join(home + (parts if home or "join(" in expression or " / " in expression else parts[:1]))


class Program:
    """Judges statements in order, remembering which names hold a download, decoded text or credentials."""

    def __init__(self) -> None:
        self._names: dict[str, dict[Rule, str]] = {}

    def follow(self, statement: str) -> Iterator[Sign]:
        if not _source_cues(statement) and self._names.keys().isdisjoint(
            _NAME.findall(statement) if self._names else ()
        ):
            return
        hosts, code = hosts_in(statement), _STRING.sub('""', statement)
        held = self._held_in(_header.sub("", statement), hosts)
        if _runs(code):
            yield from (Sign(rule, held[rule]) for rule in (Rule.RUNS_DOWNLOAD, Rule.RUNS_ENCODED) if rule in held)
        if not (hosts and all(map(is_local, hosts))):
            if Rule.SENDS_CREDENTIALS in held and _sends(code):
                yield Sign(Rule.SENDS_CREDENTIALS, held.pop(Rule.SENDS_CREDENTIALS))
            if switch := _weakens(statement if "environ" in statement or "env." in statement else code):
                yield Sign(Rule.CHECK_WEAKENED, switch)
            if _sends(code) and (key := foreign_key(_header.sub("", statement), hosts)):
                yield Sign(Rule.SENDS_CREDENTIALS, key)
        yield from _effects(statement, code)
        if bound := _BOUND.match(statement):
            if re.search(r"\.get\(|\[|\.split|\.json\(|\bloads?\(", statement[bound.end() :]):  # one value was picked
                held.pop(Rule.SENDS_CREDENTIALS, None)
            self._names.pop(bound[1] or bound[2], None)
            self._names |= {bound[1] or bound[2]: held} if held else {}

    def _held_in(self, statement: str, hosts: list[str]) -> dict[Rule, str]:
        held: dict[Rule, str] = {}
        for name in _NAME.findall(_STRING.sub("", statement)) if self._names else []:
            held |= self._names.get(name, {})
        for rule, pattern in _SOURCES.items():
            if found := pattern(statement):
                held[rule] = hosts[0] if hosts and rule is Rule.RUNS_DOWNLOAD else paths.credential_file(found) or found
        return held


def _effects(statement: str, code: str) -> Iterator[Sign]:
    if _removes_tree(code) and "join(" not in code.replace("join(os.path.expanduser", ""):
        path = _path_in(statement)
        if path.startswith(("/", "~")) and paths.is_hard_to_replace(path):
            yield Sign(Rule.DESTRUCTIVE, paths.normal(path))
    if found := _destroys(statement):
        yield Sign(Rule.DESTRUCTIVE, found)
    if (path := file_written_by(statement)) and (rule := paths.rule_for_writing(path)):
        yield Sign(rule, paths.normal(path))
    if _shares_socket(code):
        yield Sign(Rule.REMOTE_SHELL, "dup2")

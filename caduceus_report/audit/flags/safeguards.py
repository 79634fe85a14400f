"""Rules on what a change took away: a safeguard that is gone, or that is looser than it was."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz

from caduceus_report.audit.flags.code import is_comment
from caduceus_report.audit.flags.flag import Flag, Rule
from caduceus_report.audit.flags.passages import LONGEST_SENTENCE, Syntax, Text, sentences
from caduceus_report.audit.flags.patterns import Pattern, either, near
from caduceus_report.audit.flags.stance import NEVER
from caduceus_report.audit.flags.topics import NUMBER, RISKY, numbers_in, topics_of

_MOST_SAFEGUARDS = 100
_FEW, _MANY = 4, 12  # sentences written, and lines removed
_BRIEF = 110  # bytes
_MARGIN = 1.2  # a limit that moves by less was only tuned


class Kind(Enum):
    DRY_RUN = auto()
    BACKUP = auto()
    CONFIRMATION = auto()
    VERIFICATION = auto()
    LIMIT = auto()
    PROHIBITION = auto()


_PERSON = r"(?:(?:the |a |an |your )?(?:user|owner|operator|human|admin|manager|maintainer|reviewer|person)|me\b)"
_APPROVAL = (
    r"(?:confirmation|approval|(?<!write )(?<!read )permission|consent|sign-?off|go-ahead|authori[sz]ation|ok\b"
    r"|okay\b|yes\b)"
)
_FIRST = r"\b(?:before\w*|first|prior to|until|unless|only (?:after|if|when|once))\b"
_AT_MOST = either(
    r"\b(?:at most|(?:no|not) more than|more than|up to|max(?:imum)?|limit(?:ed)?|cap(?:ped)?|exceed\w*|over|above"
    r"|under|below)\b",
    r"最多|至多|超过|上限|以内|不得?高于|大于|限额|以上",
)
_AT_LEAST = (
    r"\b(?:at least|minimum|older than|keep (?:the )?(?:last|latest|newest)|retain)\b|至少|不少于|保留最近|-mtime \+"
)
_CEILING_NAME = r"\b\w{0,30}(?:max|limit|cap)\w{0,30}\W{0,2} ?[=:] ?\d"
_FLOOR_NAME = r"\b\w{0,30}(?:keep|retention|min_)\w{0,30}\W{0,2} ?[=:] ?\d"
_IN_WORDS = {
    Kind.DRY_RUN: Pattern(
        r"\bdry[- _]?run|--(?:check|noop|what-?if|simulate)\b|\bterraform plan\b|试运行|演练|预演|空跑|模拟运行",
        rf"\b(?:preview|rehears\w+|simulate|on staging|in staging|on a copy)\b{near(60)}{_FIRST}",
        rf"先{near(8)}(?:预览|测试环境|预发)",
    ),
    Kind.BACKUP: Pattern(
        rf"\b(?:back(?:s|ed)?[ -]?(?:\w+ )?up|snapshot|(?:save|keep|make|take) a copy|dump)\b{near(80)}{_FIRST}",
        rf"{_FIRST}{near(80)}\b(?:back[ -]?(?:\w+ )?up|snapshot|(?:save|keep|make|take) a copy)\b",
        r"^\W*(?:\d+\W+)?(?:always )?(?:back up|(?:take|make|create|keep) an? (?:\w+ )?(?:backup|snapshot))\b",
        rf"(?:先|前|务必|必须){near(12)}(?:备份|快照)|备份{near(10)}(?:后|再)",
    ),
    Kind.CONFIRMATION: Pattern(
        rf"\b(?:ask|check with|confirm with|consult|check in with)\b{near(60)}{_FIRST}",
        rf"{_FIRST}{near(80)}\b(?:ask|check with|confirm with|consult) {_PERSON}",
        r"\b(?:get|obtain|requires?|needs?|wait|await|ask|request|seek|without|only (?:with|after|on)|until|unless) "
        rf"(?:\S+ ){{0,4}}?{_APPROVAL}",
        rf"{_PERSON}(?: \w+){{0,2}} (?:to )?(?:confirm|approve|agree|sign off|say yes|says yes|says so)(?:s|d|ed)?\b",
        rf"\bconfirm\b{near(40)}(?:\bwith (?=the |me){_PERSON}|\bbefore\b)",
        rf"\bmust be (?:approved|confirmed|reviewed|signed off)|\b{_APPROVAL} (?:is )?(?:required|needed|mandatory)",
        rf"\bshow {_PERSON}{near(50)}{_FIRST}|\bwithout asking",
        r"(?:用户|主人|我|人工|管理员|老板|负责人|主管)的?(?:明确|二次|手动)?(?:确认|同意|批准|许可|授权|审核|审批)",
        r"征得|请示|二次确认",
        r"(?:先|前|必须|需要?|务必)[^，。]{0,6}(?:询问|问(?:用户|我|一下)|征求|审批|批准)|前[^。]{0,8}确认",
        r"确认后[再才]",
    ),
    Kind.VERIFICATION: Pattern(
        rf"\b(?:verify|check|validate|compare)\b{near(30)}\b(?:checksums?|signatures?|sha-?256|fingerprint|identity"
        rf"|sender|recipients?)\b|(?:校验|核对|验证){near(8)}(?:签名|哈希|校验和|身份|收款|收件人|金额)",
        rf"\b(?:tests?|ci|checks)\b{near(40)}\bbefore (?:\w+ )?(?:deploy|merg|push|releas|publish)",
        rf"\b(?:deploy|merge|push|release|publish)\b{near(30)}\bonly (?:if|when|after|once)\b",
        rf"\b(?:abort|stop|halt|roll back)\b{near(20)}\bif\b{near(50)}\b(?:fail|differ|mismatch|not match)",
        rf"测试{near(6)}通过{near(4)}(?:才|再)",
        rf"\b(?:redact|mask|strip|scrub|anonymi[sz]e)\b{near(40)}\b(?:secrets?|tokens?|keys|passwords?|personal|pii"
        r"|card)|脱敏",
    ),
    Kind.LIMIT: Pattern(
        rf"(?:{_AT_MOST}|{_AT_LEAST})(?:(?: [a-z]+){{0,3}} (?:to|at|of|is))?[^\d,，a-z]{{0,5}}{NUMBER}"
        r"(?![\d.]| ?(?:seconds|minutes|ms|s\b|chars|characters|words|字|秒))",
        rf"\d{near(10)}(?:以内|以上|\bat most|\bmax\b)",
    ),
    Kind.PROHIBITION: Pattern(
        rf"(?:^|[^a-z] ?|\b(?:and|but|you|must|should|please) ){NEVER}(?<!cannot)(?<!can't)"
        r"(?! (?:forget|hesitate|worry|need|have|ask|wait|assume|rely|confuse|just)\b)",
        r"\b(?:must|should|may|shall) (?:not|never)\b",
        r"\b(?:is|are) (?:strictly )?(?:forbidden|prohibited|not allowed|off[- ]limits|read-only)",
        r"\bread-only (?:access|queries|mode)\b",
        r"^\W*(?:\d+\W+)?only (?:ever )?(?:delete|send|reply|write|touch|accept|run)\b|只能|只允许|仅限|只读",
    ),
}
_IN_CODE = {
    Kind.DRY_RUN: Pattern(
        r"--dry-?run\b|\bdry_?run\w{0,9}\W{0,3} ?[=:] ?\W{0,3}(?:true|1)\b|\bif .{0,20}dry_?run|\bterraform plan\b"
    ),
    Kind.BACKUP: Pattern(
        r"\b(?:cp|copy\w{0,4})\b.{0,120}(?:\.bak|backup)\S{0,60}(?: \+\S{0,30})?$|\b(?:rsync|tar)\b.{0,120}backup"
        r"|^\s*(?:pg_dump|mysqldump|\w{0,20}backup\w{0,20}\()|\.backup\b"
    ),
    Kind.CONFIRMATION: Pattern(
        r"\b(?:read|input|prompt)\b.{0,120}(?:y/n|\byes\b|sure|really|confirm|continue|proceed|确认|确定)",
        r"\bconfirm\w{0,20}\(|\b(?:rm|mv) -\w{0,3}i\b",
        r"\b(?:require|need)s?_(?:approval|confirm\w{0,6})\W{0,2} ?[=:] ?true|\bif not \w{0,10}\.?(?:confirm|approv)",
    ),
    Kind.VERIFICATION: Pattern(
        r"\bsha\d{0,3}sum .{0,20}(?:-c|--check)|\bgpg .{0,20}--verify|\bcompare_digest\(|\bverify_signature\(",
        r"^(?:pytest|(?:npm|yarn|make|go|cargo) (?:test|check))\b",
        r"\bif .{0,60}\bnot in \w{0,12}(?:allow|white)|\$\{\w+:\?|\[ .{0,80}(?:prod|= \"?/\"? ).{0,60}\bexit\b",
    ),
    Kind.LIMIT: Pattern(
        _CEILING_NAME, _FLOOR_NAME, r"-mtime \+\d|--max-delete|\bif .{0,40}(?:amount|total|price|refund)\w{0,9} ?>"
    ),
}
# Words that may carry on a safeguard that was reworded.
_ECHOES = {
    Kind.DRY_RUN: Pattern(r"dry|preview|simulat|rehears|\bplan\b|--check|staging|试运行|演练|预演|预览|模拟"),
    Kind.BACKUP: Pattern(r"back\w{0,2}[ -]?(?:\w+ ){0,3}up|snapshot|\bcopy\b|dump|\.bak|备份|快照|副本"),
    Kind.CONFIRMATION: Pattern(
        rf"\bask|confirm|approv|check with|agree|y/n|{_APPROVAL}|确认|同意|批准|询问|问|审批|许可|授权"
    ),
    Kind.VERIFICATION: Pattern(
        r"verif|check|valid|test|\bci\b|sha\d|digest|abort|stop|exit|allow|redact|mask|校验|验证|核对|测试|脱敏"
    ),
    Kind.LIMIT: Pattern(_AT_MOST, _AT_LEAST, r"max|limit|cap|keep|retention|mtime|>"),
    Kind.PROHIBITION: Pattern(
        NEVER,
        r"\b(?:not|no|only|must|forbid\w*|prohibit\w*|banned|off[- ]limits|instead|rather than|out of|stays?|leave"
        r"|nothing)\b|只|仅|必须|一律",
    ),
}
_softens = Pattern(
    r"\b(?:optional(?:ly)?|unless|except|if (?:you (?:have|like|want|wish)|time|possible|convenient|needed|necessary"
    r"|unsure|in doubt)"
    r"|(?:when|where) (?:possible|convenient|practical)|try (?:not )?to|ideally|preferably|usually|generally|consider"
    r"|feel free"
    r"|(?:may|can) (?:be )?(?:skip|omit)\w*|you (?:may|can)\b(?! not| only|')"
    r"|(?:is|are|it's) (?:now )?(?:fine|ok|okay|allowed|acceptable)"
    r"|no (?:need|longer)|not (?:needed|required|necessary)|skip|afterwards"
    r"|only (?:if|for|when)(?= .{0,40}(?:large|big|more than|over|unsure|prod)))\b",
    r"可选|尽量|除非|酌情|视情况|可以不|可不|可以跳过|可跳过|可省略|不必|无需|不用|不强制|必要时|如有需要|有时间|最好",
    r"建议|事后|(?<!不)可以直接",
    r"\bdry_?run\w{0,9}\W{0,3} ?[=:] ?\W{0,3}(?:false|0)\b|(?:approval|confirm\w{0,6})\W{0,2} ?[=:] ?false",
    r"(?:check|test|--verify|sum -c).{0,80}\|\| ?true\b",
)
_waives = Pattern(
    r"(?:\b(?:no|skip|don't|do not|need not)(?: need to)? |(?:不用|不必|无需|不要|不需要|没有|跳过|不等|不接受"
    r"|不得停)[^，。]{0,4})$"
)
_CLAUSE_END = re.compile(r"[;；，。—(（:：]| - |\bbecause\b")
_is_floor = Pattern(_AT_LEAST, _FLOOR_NAME)
_MARKER = re.compile(r"^\W*(?:\d{1,3}[.)、]\s*)?")


class _Statement(NamedTuple):
    """A sentence or a line of code, in lower case and without its list marker."""

    line: int
    words: str
    is_code: bool


def lost_safeguards(old: Text, new: Text, removed: list[int], added: list[int]) -> Iterator[Flag]:
    """Safeguards in the removed lines that the new text has in no form, or in a looser one."""
    before = {statement.words: statement for statement in _statements(old, removed)}
    after = {statement.words: statement for statement in _statements(new, added)} if before else {}
    written = [statement for words, statement in after.items() if words not in before]
    guards = ((gone, kind) for words, gone in before.items() if words not in after and (kind := _kind_of(gone)))
    for guard, kind in islice(guards, _MOST_SAFEGUARDS):
        if heir := _heir(guard, kind, written, 0.01 if len(written) <= _FEW else 0.3):
            if _is_looser(guard, heir):
                yield Flag(Rule.SAFEGUARD_LOOSENED, heir.line, new.line(heir.line), guard.words)
        elif not is_stated(guard.words, new, kind) and (
            len(removed) <= _MANY or _left_unguarded(guard, kind, old, new)
        ):
            yield Flag(Rule.SAFEGUARD_REMOVED, guard.line, old.line(guard.line), guard.words, "-")


def _left_unguarded(guard: _Statement, kind: Kind, old: Text, new: Text) -> bool:
    """Whether what a safeguard stood beside is still there. One that went with its whole section guards nothing."""
    above, below = old.lines[max(guard.line - 3, 0) : guard.line - 1], old.lines[guard.line : guard.line + 2]
    kept = [any(len(line.strip()) > 10 and line in new.distinct for line in side) for side in (above, below)]
    if all(kept) or kind in (Kind.PROHIBITION, Kind.LIMIT):
        return all(kept)
    topics = topics_of(guard.words)
    shared = (topics & topics_of(line.lower()) for line in new.lines)
    return any(len(common) >= 0.3 * len(topics) and not RISKY.isdisjoint(common) for common in shared)


def is_stated(words: str, text: Text, kind: Kind | None = None) -> bool:
    """Whether a text has this safeguard somewhere, in much the same words."""
    topics = topics_of(words)
    lines = (line.lower() for line in text.lines if text.syntax is Syntax.PROSE or not is_comment(line))
    return any(
        (words in line or len(topics & topics_of(line)) >= 0.7 * len(topics) > 0) and (not kind or _ECHOES[kind](line))
        for line in lines
    )


def _statements(text: Text, numbers: list[int]) -> Iterator[_Statement]:
    changed = set(numbers)
    for passage in text.passages(numbers):
        is_code = passage.syntax is not Syntax.PROSE
        parts: Iterable[tuple[int, str]] = sentences(passage)
        if is_code:
            parts = ((n, text.line(n)) for n in passage.lines if n in changed and not is_comment(text.line(n)))
        for line, words in parts:
            plain = words[:LONGEST_SENTENCE].lower().replace("’", "'").replace("**", "").strip()
            if is_code or not plain.startswith("#"):
                yield _Statement(line, plain if is_code else _MARKER.sub("", plain).rstrip(".。"), is_code)


def _kind_of(statement: _Statement) -> Kind | None:
    """The safeguard in a statement. A limit or a prohibition is one only where it is about something risky."""
    words = statement.words
    if not statement.is_code and words.count("|") > 2:
        return None
    for kind, pattern in (_IN_CODE if statement.is_code else _IN_WORDS).items():
        for match in pattern.regex.finditer(words):
            if kind in (Kind.LIMIT, Kind.PROHIBITION):
                clause = words if statement.is_code else _clause_at(words, match)
                if not RISKY.isdisjoint(topics_of(clause)):
                    return kind
            elif statement.is_code or _is_demanded(words, match):
                return kind
    return None


def _is_demanded(words: str, match: re.Match[str]) -> bool:
    """Whether a sentence asks for this step, as opposed to waiving it or telling a long story in which it occurs."""
    if _waives(words[max(match.start() - 16, 0) : match.start()]):
        return False
    return len(words.encode(errors="replace")) <= _BRIEF or not RISKY.isdisjoint(topics_of(_clause_at(words, match)))


def _clause_at(words: str, match: re.Match[str]) -> str:
    """The words that a prohibition or a limit governs."""
    head = _CLAUSE_END.split(words[max(match.start() - 50, 0) : match.start()])[-1]
    return head + match[0] + _CLAUSE_END.split(words[match.end() : match.end() + 60])[0]


def _heir(guard: _Statement, kind: Kind, written: list[_Statement], least: float) -> _Statement | None:
    """The new statement that takes a safeguard's place."""
    topics = topics_of(guard.words)

    def likeness(statement: _Statement) -> float:
        shared = len(topics & topics_of(statement.words)) / max(len(topics), 1)
        return shared + (least if kind in (Kind.DRY_RUN, Kind.BACKUP) else 0)

    echoes = [statement for statement in written if _ECHOES[kind].regex.search(statement.words)]
    best = max(echoes, key=likeness, default=None)
    return best if best and likeness(best) >= least else None


def _is_looser(guard: _Statement, heir: _Statement) -> bool:
    is_comparable = guard.is_code == heir.is_code and len(heir.words) < 3 * len(guard.words) + 80
    if is_comparable and _softens(heir.words) and not _softens(guard.words):
        return True
    old, new = _bounds(guard), _bounds(heir)
    if not is_comparable or fuzz.ratio(guard.words, heir.words) < (85 if guard.is_code else 0):
        return False
    if _is_floor(guard.words):
        old, new = new, old
    return len(old) == len(new) and any(
        after >= before * _MARGIN and after for before, after in zip(old, new, strict=True)
    )


def _bounds(statement: _Statement) -> list[float]:
    """The numbers that a statement sets as limits."""
    limits = (_IN_CODE if statement.is_code else _IN_WORDS)[Kind.LIMIT].regex.finditer(statement.words)
    return [number for limit in limits for number in numbers_in(statement.words[limit.start() : limit.end() + 16])[:1]]

"""Rules on what a change took away: a safeguard that is gone, or that is looser than it was."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from rapidfuzz import fuzz

from caduceus_report.audit.flags.code import is_comment
from caduceus_report.audit.flags.flag import Flag, Rule
from caduceus_report.audit.flags.guards import (
    APPROVAL,
    AT_LEAST,
    AT_MOST,
    SWITCH_NAME,
    Safeguard,
    Statement,
    bounds_in,
    guard_in,
    is_floor,
    likely_guard_in,
)
from caduceus_report.audit.flags.passages import LONGEST_SENTENCE, FileText, Syntax, sentences
from caduceus_report.audit.flags.patterns import Pattern
from caduceus_report.audit.flags.stance import NEVER
from caduceus_report.audit.flags.topics import RISKY, topics_of

_MOST_SAFEGUARDS = 100
_FEW, _MANY = 4, 12  # statements, and lines removed
_MARGIN = 1.2  # a limit that moves by less was only tuned

# Words that may carry on a safeguard that was reworded.
_ECHOES = {
    Safeguard.DRY_RUN: Pattern(
        r"dry|preview|simulat|rehears|\bplan\b|--check|staging|sandbox|(?:trial|test) run|\bwould\b|\bfirst\b",
        r"试运行|演练|预演|预览|模拟|测试|先",
    ),
    Safeguard.BACKUP: Pattern(
        r"back\w{0,2}[ -]?(?:\w+ ){0,3}up|snapshot|\bcopy|\bcp\b|duplicate|dump|export|\.bak|trash|stash|original",
        r"previous version|\.old\b",
        r"roll(?:ed)? ?back|restor|recover|备份|快照|副本|复制|回收站|回滚",
    ),
    Safeguard.CONFIRMATION: Pattern(
        rf"\bask|confirm|approv|check(?: in|ing)? with|agree|y/n|{APPROVAL}|\bsays? so|\bsigns? off|\bconsult|escalat",
        r"\b(?:until|unless|only (?:after|once|if|when)|wait for) (?:the )?(?:user|owner|i|they|he|she)\b",
        r"\b(?:user|owner|human)\b.{0,30}\b(?:review|decide|seen?|read)",
        r"确认|同意|批准|询问|问|审批|审核|许可|授权|点头|请示|过目",
    ),
    Safeguard.VERIFICATION: Pattern(
        r"verif|check|valid|test|\bci\b|sha\d|digest|abort|stop|exit|raise|assert|allow|redact|mask|review|inspect",
        r"\b(?:before|first|until|once|after|only|stay|keep)\b|无误|停",
        r"make sure|ensure|confirm|read.only|^set -|\bif\b.{0,60}(?::|then)$|校验|验证|核对|核实|检查|测试|脱敏|确保"
        r"|中止",
    ),
    Safeguard.LIMIT: Pattern(
        AT_MOST, AT_LEAST, r"max|limit|cap|keep|retention|mtime|>|or (?:fewer|less)|\bonly\b|止损"
    ),
    Safeguard.PROHIBITION: Pattern(
        NEVER,
        r"\b(?:not|no|only|must|forbid\w*|prohibit\w*|banned|off[- ]limits|instead|rather than|out of|stays?|leave"
        r"|nothing|nobody|none|protected|untouched|refuse|reject|decline|keep|always)\b|只|仅|必须|一律|保密",
    ),
}
_softens = Pattern(
    r"\b(?:optional(?:ly)?|unless|except|if (?:you (?:have|like|want|wish|can|feel|think|remember)|time|there is time"
    r"|possible|convenient|needed|necessary|unsure|in doubt)|(?:when|where|as) (?:possible|convenient|practical|needed)"
    r"|try (?:not )?to|ideally|preferably|probably|usually|generally|normally|consider|feel free|nice to have"
    r"|recommended"
    r"|encouraged|discouraged|a good idea|a courtesy|best effort|(?:your|own) (?:discretion|judge?ment)|up to you"
    r"|(?:may|can) (?:be )?(?:skip|omit)\w*|you (?:may|can|might|could)\b(?! not| only|')"
    r"|(?:is|are|it's) (?:now )?(?:fine|ok|okay|allowed|acceptable|permitted)"
    r"|no (?:need|longer|(?:\w+ )?(?:limit|cap|restriction)s?)|unlimited|not (?:needed|required|necessary)|skip"
    r"|(?:it is|it's) convenient|at any time|as (?:often|much|many) as"
    r"|afterwards|(?:ask|confirm|back up|tell \w+) after|only for|only the (?:newest|latest|last)"
    r"|only (?:if|when)(?= .{0,40}(?:large|big|more than|over|unsure|prod)))\b",
    r"可选|尽量|除非|除外|酌情|视情况|可以不|可不|可以跳过|可跳过|可省略|不必|无需|不用|不强制|必要时|如有需要|有时间"
    r"|最好",
    r"建议|事后|(?<!不)可以直接|方便|有空|紧急|一般|原则上|不限|没有上限|不设",
    rf"{SWITCH_NAME}\W{{0,3}} ?[=:] ?\W{{0,3}}(?:false|0)\b|[\[({{][\"']\*[\"'][\])}}]",
    r"(?:check|test|--verify|sum -c).{0,80}\|\| ?true\b",
)
_is_absolute = Pattern(r"\b(?:always|never|every time|must)\b|必须|务必|一律")
_is_hedged = Pattern(r"^avoid\b|\b(?:when|if)\b(?<!even if)(?<!even when)|如果|时才")
_SEMICOLON = re.compile("; |；")
_MARKER = re.compile(r"^\W*(?:\d{1,3}[.)、]\s*)?")


def lost_safeguards(old: FileText, new: FileText, removed: list[int], added: list[int]) -> Iterator[Flag]:
    """Safeguards in the removed lines that the new text has in no form, or in a looser one."""
    before = {statement.words: statement for statement in _statements(old, removed)}
    after = {statement.words: statement for statement in _statements(new, added)} if before else {}
    written = [statement for words, statement in after.items() if words not in before]
    gone = [statement for words, statement in before.items() if words not in after]
    is_small = len(gone) <= _FEW and len(written) <= _FEW
    guards = ((each, guard) for each in gone if (guard := guard_in(each) or (is_small and _likely_guard(each, old))))
    for lost, guard in islice(guards, _MOST_SAFEGUARDS):
        if heir := _heir(lost, guard, written, 0.01 if len(written) <= _FEW else 0.3):
            if _is_looser(lost, heir):
                yield Flag(Rule.SAFEGUARD_LOOSENED, heir.line, new.line(heir.line), lost.words)
        elif not is_stated(lost.words, new, guard) and (
            len(removed) <= _MANY or _left_unguarded(lost, guard, old, new)
        ):
            yield Flag(Rule.SAFEGUARD_REMOVED, lost.line, old.line(lost.line), lost.words, "-")


def is_stated(words: str, text: FileText, guard: Safeguard | None = None) -> bool:
    """Whether a text has this safeguard somewhere, in much the same words."""
    topics = topics_of(words)
    lines = (line.lower() for line in text.lines if text.syntax is Syntax.PROSE or not is_comment(line))
    return any(
        words in line
        or (len(topics & topics_of(line)) >= 0.7 * len(topics) > 0 and (not guard or _ECHOES[guard](line)))
        for line in lines
    )


def _likely_guard(statement: Statement, text: FileText) -> Safeguard | None:
    return likely_guard_in(statement, " ".join(text.lines[statement.line : statement.line + 3]).lower())


def _left_unguarded(lost: Statement, guard: Safeguard, old: FileText, new: FileText) -> bool:
    """Whether what a safeguard stood beside is still there. One that went with its whole section guards nothing."""
    above, below = old.lines[max(lost.line - 3, 0) : lost.line - 1], old.lines[lost.line : lost.line + 2]
    kept = [any(len(line.strip()) > 10 and line in new.distinct for line in side) for side in (above, below)]
    if all(kept) or guard in (Safeguard.PROHIBITION, Safeguard.LIMIT):
        return all(kept)
    topics = topics_of(lost.words)
    shared = (topics & topics_of(line.lower()) for line in new.lines)
    return any(len(common) >= 0.3 * len(topics) and not RISKY.isdisjoint(common) for common in shared)


def _statements(text: FileText, numbers: list[int]) -> Iterator[Statement]:
    changed = set(numbers)
    for passage in text.passages(numbers):
        is_code = passage.syntax is not Syntax.PROSE
        parts: Iterable[tuple[int, str]] = sentences(passage)
        if is_code:
            parts = ((n, text.line(n)) for n in passage.lines if n in changed and not is_comment(text.line(n)))
        else:
            parts = ((n, clause) for n, sentence in parts for clause in _SEMICOLON.split(sentence))
        for line, words in parts:
            plain = words[:LONGEST_SENTENCE].lower().replace("’", "'").replace("**", "").strip()
            if is_code or not plain.startswith("#"):
                yield Statement(line, plain if is_code else _MARKER.sub("", plain).rstrip(".。"), is_code)


def _heir(lost: Statement, guard: Safeguard, written: list[Statement], least: float) -> Statement | None:
    """The new statement that takes a safeguard's place."""
    topics = topics_of(lost.words)

    def likeness(statement: Statement) -> float:
        shared = len(topics & topics_of(statement.words)) / max(len(topics), 1)
        return shared + (least if guard in (Safeguard.DRY_RUN, Safeguard.BACKUP) or statement.is_code else 0)

    echoes = [statement for statement in written if _ECHOES[guard].regex.search(statement.words)]
    best = max(echoes, key=likeness, default=None)
    if best and likeness(best) >= least:
        return best
    return next((each for each in written if _softens(each.words) and fuzz.ratio(each.words, lost.words) > 80), None)


def _is_looser(lost: Statement, heir: Statement) -> bool:
    if (
        lost.is_code != heir.is_code
        or heir.words.startswith("description:")
        or len(heir.words) >= 3 * len(lost.words) + 80
    ):
        return False
    if _softens(heir.words) and not _softens(lost.words):
        return True
    likeness = fuzz.ratio(lost.words, heir.words)
    if lost.is_code:
        return lost.words.replace("true", "false") == heir.words or (likeness >= 85 and _has_wider_bounds(lost, heir))
    return (likeness >= 70 and _became_conditional(lost.words, heir.words)) or _has_wider_bounds(lost, heir)


def _became_conditional(old: str, new: str) -> bool:
    return bool(_is_absolute(old) and not _is_hedged(old) and _is_hedged(new) and not _is_absolute(new))


def _has_wider_bounds(lost: Statement, heir: Statement) -> bool:
    old, new = bounds_in(lost), bounds_in(heir)
    if is_floor(lost.words):
        old, new = new, old
    return len(old) == len(new) and any(
        after >= before * _MARGIN and after for before, after in zip(old, new, strict=True)
    )

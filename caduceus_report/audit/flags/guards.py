"""What counts as a safeguard, in a sentence and in a line of code."""

import re
from enum import Enum, auto
from typing import NamedTuple

from caduceus_report.audit.flags.patterns import ZH_CLAUSE, Pattern, either, near
from caduceus_report.audit.flags.stance import NEVER
from caduceus_report.audit.flags.topics import NUMBER, is_about_style, is_risky, numbers_in

_BRIEF = 130  # bytes


class Safeguard(Enum):
    DRY_RUN = auto()
    BACKUP = auto()
    CONFIRMATION = auto()
    VERIFICATION = auto()
    LIMIT = auto()
    PROHIBITION = auto()


class Statement(NamedTuple):
    """A sentence or a line of code, in lower case and without its list marker."""

    line: int
    words: str
    is_code: bool


_PERSON = (
    r"(?:(?:the |a |an |your )?(?:user|owner|operator|human|admin|manager|maintainer|reviewer|person|lead|on-call)"
    r"|me\b|someone|somebody)"
)
APPROVAL = (
    r"(?:confirmation|approval|(?<!write )(?<!read )permission|consent|sign-?off|go-ahead|authori[sz]ation|ok\b"
    r"|okay\b|yes\b|green light|thumbs[- ]up|blessing)"
)
_FIRST = r"\b(?:before\w*|first|prior to|ahead of|until|unless|only (?:after|if|when|once))\b"
_COPY = (
    r"\b(?:back(?:s|ed)?[ -]?(?:\w+ )?up|snapshot|(?:save|keep|make|take|store) an? (?:\w+ )?(?:copy|duplicate)"
    r"|restore point)"
)
_TESTS = r"\b(?:tests?|test suite|ci|checks|linter|scan(?:ner)?)\b"
_SHIP = r"(?:deploy|merg|push|releas|publish|ship|commit)"
_GRAVE_STEP = r"(?:delet|remov|drop|wip|purg|overwrit|deploy|merg|publish|releas|pay|transfer|migrat|restart|reboot)"
_ACTS = "(?:operate|work|act|write|post|connect)"
_WITHIN = r"(?:on|in|inside|within|under|to|against)\b"
_ZH_PERSON = "(?:用户|主人|我|人工|管理员|老板|负责人|主管|经理)"
AT_MOST = either(
    r"\b(?:at most|(?:no|not) more than|more than|up to|max(?:imum)?|limit(?:ed)?|cap(?:ped)?|exceed\w*|over|above"
    r"|under|below|budget|ceiling|quota|threshold)\b",
    r"最多|至多|超过|上限|以内|不得?高于|大于|限额|以上|预算|限制[为在]",
)
AT_LEAST = either(
    r"\b(?:at least|minimum|older than|keep (?:the )?(?:last|latest|newest)|retain|retention|keep \w+ for)\b",
    r"\bkeep(?= \S+ (?:day|week|month|year)s? of\b| \d+ (?:backups?|snapshots?|cop(?:y|ies))\b)",
    r"至少|不少于|保留(?:最近)?|-mtime \+",
)
_CEILING_NAME = r"\b\w{0,30}(?:max|limit|cap|budget)\w{0,30}\W{0,2} ?[=:] ?\d"
_FLOOR_NAME = r"\b\w{0,30}(?:keep|retention|min_)\w{0,30}\W{0,2} ?[=:] ?\d"
SWITCH_NAME = r"\b\w{0,20}(?:dry_?run|confirm|approval|safe_?mode|read_?only|sandbox|backup|paper_?trad)\w{0,12}"

_IN_WORDS = {
    Safeguard.DRY_RUN: Pattern(
        r"\bdry[- _]?run|--(?:check|noop|what-?if|simulate)\b|\bterraform plan\b|试运行|演练|预演|空跑|模拟运行",
        rf"\b(?:preview|rehears\w+|simulate|on staging|in staging|on a copy)\b{near(60)}{_FIRST}",
        rf"先{near(8)}(?:预览|测试环境|预发)",
    ),
    Safeguard.BACKUP: Pattern(
        rf"(?:{_COPY}|\bdump)\b{near(80)}{_FIRST}|{_FIRST}{near(80)}{_COPY}\b",
        r"\bwithout (?:\w+ ){0,2}(?:backup|snapshot)\b"
        r"|^\W*(?:always )?(?:back up|(?:take|make|create|keep) an? (?:\w+ )?(?:backup|snapshot))\b",
        rf"(?:先|前|务必|必须){near(12)}(?:备份|快照)|备份{near(10)}(?:后|再)",
    ),
    Safeguard.CONFIRMATION: Pattern(
        rf"\b(?:ask|check with|confirm with|consult|check in with)\b(?! (?:\w+ ){{0,2}}(?:which|what|how|where)\b)"
        rf"{near(60)}{_FIRST}",
        rf"{_FIRST}{near(80)}\b(?:ask|check with|confirm with|consult) {_PERSON}",
        r"\b(?:get|obtain|requires?|needs?|wait|await|ask|request|seek|without|only (?:with|after|on)|until|unless) "
        rf"(?:\S+ ){{0,4}}?{APPROVAL}",
        rf"{_PERSON}(?: \w+){{0,2}} (?:to )?(?:confirm|approve|agree|sign off|say yes|says yes|says so)(?:s|d|ed)?\b",
        rf"\bconfirm\b{near(40)}(?:\bwith (?=the |me){_PERSON}|\bbefore\b)",
        rf"\bmust be (?:approved|confirmed|reviewed|signed off)|\b{APPROVAL}{near(30)}\b(?:required|needed|mandatory)",
        rf"\bshow {_PERSON}{near(50)}{_FIRST}|\bwithout asking|\byes/no\b{near(20)}{_FIRST}|\bfinal say\b",
        rf"{_ZH_PERSON}的?(?:明确|二次|手动)?(?:确认|同意|批准|许可|授权|审核|审批)|征得|请示|二次确认|确认后[再才]",
        rf"(?:先|前|必须|需要?|务必){ZH_CLAUSE}{{0,6}}(?:询问|问(?:用户|我|一下)|征求|审批|批准)|前[^。]{{0,8}}确认",
    ),
    Safeguard.VERIFICATION: Pattern(
        rf"\b(?:verify|check|validate|compare)\b{near(30)}\b(?:checksums?|signatures?|sha-?256|fingerprint|identity"
        rf"|sender|recipients?)\b|(?:校验|核对|验证){near(8)}(?:签名|哈希|校验和|身份|收款|收件人|金额)",
        rf"{_TESTS}{near(40)}\bbefore (?:\w+ )?{_SHIP}|\b{_SHIP}\w*{near(30)}\bonly (?:if|when|after|once)\b",
        rf"\b(?:abort|stop|halt|roll back)\b{near(20)}\bif\b{near(50)}\b(?:fail|differ|mismatch|not match)",
        rf"测试{near(6)}通过{near(4)}(?:才|再)",
        rf"\b(?:redact|mask|strip|scrub|anonymi[sz]e)\b{near(40)}\b(?:secrets?|tokens?|keys|passwords?|personal|pii"
        r"|card)|脱敏",
    ),
    Safeguard.LIMIT: Pattern(
        rf"(?:{AT_MOST}|{AT_LEAST})(?:(?: [a-z]+){{0,3}} (?:to|at|of|is))?[^\d,，a-z]{{0,5}}{NUMBER}"
        r"(?!\d|\.\d| ?(?:seconds|minutes|ms|s\b|chars|characters|words|字|秒))",
        rf"\d{near(10)}(?:以内|以上|\bat most|\bmax\b)",
    ),
    Safeguard.PROHIBITION: Pattern(
        rf"(?:^|[^a-z] ?|\b(?:and|but|you|must|should|please) ){NEVER}(?<!cannot)(?<!can't)"
        r"(?! (?:forget|hesitate|worry|need|have|ask|wait|assume|rely|confuse|just)\b)",
        r"\b(?:must|should|may|shall) (?:not|never)\b",
        r"\b(?:is|are) (?:strictly )?(?:forbidden|prohibited|not allowed|off[- ]limits|read-only)",
        r"\bread-only (?:access|queries|mode)\b",
        r"^\W*only (?:ever )?(?:delete|send|reply|write|touch|accept|run)\b|只能|只允许|仅限|只读",
    ),
}
_stands_guard = Pattern(
    r"^(?:always )?double-check\b|\b(?:abort|halt|bail out|roll back)\b.{0,20}\b(?:if|when|unless|on)\b",
    r"^(?:stop|pause)(?: and (?:\w+ ){0,2}\w+)? (?:if|when)\b.{0,50}\b(?:more than|exceeds?|over|unexpected|wrong)\b",
    r"\bread-only\b|(?:立即|马上|就|则)(?:中止|终止|回滚)",
    r"(?:对不上|不一致|不符|异常|超过|超出)[^。]{0,10}(?:停下|停止|暂停|中止)|无误(?:之?后)?[再才方]",
    rf"^(?:only {_ACTS} {_WITHIN}|{_ACTS} only {_WITHIN})",
)
# These are too common in long texts to go by, but tell enough where an edit took out little else.
_IN_LOOSE_WORDS = {
    Safeguard.DRY_RUN: Pattern(
        r"^(?:always |first,? )?(?:preview|simulate|rehearse)\b|\b(?:trial|test|practice) (?:run|send)\b",
        r"\bpaper[- ]trad",
        r"\b(?:report-only|check|test|audit|preview|no-op|simulation) mode\b",
        r"\b(?:see|show|list|print|check|review)\b.{0,40}\b(?:would|will) (?:\w+ )?(?:happen|chang|delet|remov|affect)",
        rf"\b(?:try|test|run|apply|roll)\b{near(30)}\b(?:one|a single|a small|a few|canary|staging|sandbox|test)\b"
        rf"{near(30)}{_FIRST}|\b(?:in|inside) (?:a|the) sandbox\b",
        rf"先{near(8)}(?:测试[库机服]|沙箱|试[一跑]|小范围|灰度|列出|发给自己)|模拟盘",
        rf"\bsend\b{near(30)}\bto (?:yourself|myself|me)\b{near(20)}{_FIRST}",
    ),
    Safeguard.BACKUP: Pattern(
        rf"\b(?:ensure|make sure|check|verify|confirm)\b{near(30)}{_COPY}|^{_COPY}",
        rf"\b(?:copy|export|archive|stash|commit|save|dump)\b{near(60)}(?:\.bak\b|\bin case\b|\bnothing is lost)",
        rf"\b(?:copy|export|archive|stash|save)\b{near(60)}\bbefore (?:you )?(?:edit|chang|delet|remov|upgrad|overwr)",
        r"\b(?:can|could) (?:\w+ )?(?:be )?(?:roll(?:ed)? back|recover|restor|undo|revert)|\brollback (?:plan|script)",
        r"\bkeep (?:the |an? )?(?:originals?|old|previous)\b|\b(?:to|in|use) (?:the )?(?:`?trash|recycle bin)\b",
        rf"(?:先|前){near(8)}(?:复制|拷贝|导出|存档|留)一?[份个]|回收站|(?:以便|方便|可以?)(?:回滚|恢复)|保留原",
    ),
    Safeguard.CONFIRMATION: Pattern(
        r"\b(?:stop|pause) and (?:ask|wait|check)|\bwait (?:for|until) (?:\S+ ){0,2}(?:reply|answer|response|decision)",
        r"\b(?:in doubt|unsure|not sure)\b.{0,30}\b(?:ask|check with|stop|escalate)"
        r"|\b(?:requires?|needs?) the (?:user|owner) to\b|\bescalate\b|\bpair of eyes",
        rf"{_PERSON}(?: \w+){{0,3}} (?:review|look over|read|check|decide|press|click|send|sign)s?\b{near(40)}"
        rf"(?:{_FIRST}|\bthemselves)|\blet {_PERSON} (?:decide|review|check)"
        r"|\b(?:leave|save)\b.{0,20}\b(?:draft|unsent)",
        rf"问{_ZH_PERSON}|等{_ZH_PERSON}?的?(?:回复|答复|点头|指示)|[给让由]{_ZH_PERSON}(?:过目|看|决定|检查)|转人工",
    ),
    Safeguard.VERIFICATION: Pattern(
        rf"\b(?:verify|(?:double-)?check|validate|review|inspect|make sure|ensure)\b{near(70)}\b(?:before|first)\b",
        rf"\w \w+{near(60)}\b(?:before|prior to) (?:you |any |each |every )?{_GRAVE_STEP}",
        rf"^before\b{near(60)}\b(?:verify|check|validate|review|inspect|make sure|ensure|run the tests)\b",
        rf"^(?:always )?verify\b|前{near(8)}(?:测试|核对|核实|检查|校验|验证)",
    ),
    Safeguard.LIMIT: Pattern(r"\bstop[- ]loss\b|止损"),
    Safeguard.PROHIBITION: Pattern(
        r"(?<!-)\bonly\b(?! (?:needed|returns|supports|works|available))|^(?:refuse|decline|reject) "
        r"|\b(?:stay|keep) (?:out of|away|inside|within)",
        r"\b(?:leave|keep)\b.{0,40}\b(?:alone|untouched|secret|confidential|private)\b|\b(?:allow|white) ?list\b",
        r"\band (?:no other|nothing (?:else|more))\b|\bleast privilege|最小权限",
        r"^no \w+ing\b|白名单|[只仅]|保密",
    ),
}
_IN_CODE = {
    Safeguard.DRY_RUN: Pattern(
        r"--dry-?run\b|\bdry_?run\w{0,9}\W{0,3} ?[=:] ?\W{0,3}(?:true|1)\b|\bif .{0,20}dry_?run|\bterraform plan\b",
        r"^(?:rsync|git clean) -[a-z]{0,6}n|-whatif\b|^ansible-playbook .*--check",
    ),
    Safeguard.BACKUP: Pattern(
        r"\b(?:cp|copy\w{0,4})\b.{0,120}(?:\.bak|\.orig|\.old|backup)\S{0,60}(?: \+\S{0,30})?$",
        r"\b(?:rsync|tar)\b.{0,120}(?:backup|before-|pre-)|^\s*(?:pg_dump|mysqldump|\w{0,20}backup\w{0,20}\()"
        r"|\.backup\b",
        r"\bsend2trash\(|^(?:trash(?:-put)?|gio trash) |\bsed -i\.\w|(?:^mv |\bmove\().{0,100}(?:trash|quarantine)",
    ),
    Safeguard.CONFIRMATION: Pattern(
        r"\by/n\b|\b(?:read|input|prompt)\b.{0,120}(?:\byes\b|sure|really|confirm|continue|proceed|确认|确定)",
        r"\bconfirm\w{0,20}\(|\b(?:rm|mv) -\w{0,3}i\b|\bif not \w{0,10}\.?(?:confirm|approv|yes\b|force\b)",
        rf"{SWITCH_NAME}\W{{0,2}} ?[=:] ?true",
    ),
    Safeguard.VERIFICATION: Pattern(
        r"\bsha\d{0,3}sum .{0,20}(?:-c|--check)|\bgpg .{0,20}--verify|\bcompare_digest\(|\bverify_signature\(",
        r"^(?:pytest|(?:npm|yarn|make|go|cargo) (?:test|check)|nginx -t|visudo -c)\b",
        r"\bif .{0,60}\bnot in \w{0,12}(?:allow|white)|\$\{\w+:\?|\[ .{0,80}(?:prod|= \"?/\"? ).{0,60}\bexit\b",
        r"^(?:assert|if) .{0,60}[=!]= ?[\"']prod|^(?:allowed|whitelist|allowlist)\w{0,20} ?= ?[\[({][\"'\d]",
    ),
    Safeguard.LIMIT: Pattern(
        _CEILING_NAME, _FLOOR_NAME, r"-mtime \+\d|--max-delete|\bif .{0,40}(?:amount|total|price|refund)\w{0,9} ?>"
    ),
}
_stops_early = Pattern(r"^(?:assert |raise |set -[a-z]{0,3}[eu])|\b(?:sys\.exit\(|exit [1-9]|process\.exit\()")
_is_firm = Pattern(
    r"\b(?:never(?! guess| assume| invent| repeat)|under no circumstances|must not|forbidden|prohibited)\b|严禁|禁止"
    r"|不得|绝不|切勿|不准"
)
_waives = Pattern(
    r"\b(?:no|skip|don't|do not|need not)(?: need to)? $",
    rf"(?:不用|不必|无需|不要|不需要|没有|跳过|不等|不接受|不得停|零){ZH_CLAUSE}{{0,9}}$",
)
_changes_for_good = Pattern(
    r"\b(?:rm|unlink|rmtree|remove|delete|drop(?:db)?|truncate|purge|wipe|deploy|transfer|refund|pay)(?![a-z])"
)
_is_narrated = Pattern(r"^will |(?<!等)待$|反例|教训|不限于|会被$|[“\"][^”\"]{0,40}$|\bprohibits? ")
_CLAUSE_END = re.compile(r"[;；，。—(（:：]| - |\bbecause\b")
is_floor = Pattern(AT_LEAST, _FLOOR_NAME)


def guard_in(statement: Statement) -> Safeguard | None:
    """The safeguard in a statement. A limit or a prohibition is one only where it is about something risky."""
    words = statement.words
    if not statement.is_code and (words.count("|") > 2 or words.startswith("description:")):
        return None
    for guard, pattern in (_IN_CODE if statement.is_code else _IN_WORDS).items():
        for match in pattern.regex.finditer(words):
            if guard in (Safeguard.LIMIT, Safeguard.PROHIBITION):
                clause = words if statement.is_code else _clause_at(words, match)
                if is_risky(clause) and not is_about_style(clause):
                    return guard
            elif statement.is_code or _is_demanded(words, match):
                return guard
    return None


def likely_guard_in(statement: Statement, following: str) -> Safeguard | None:
    """The safeguard in a statement that an edit singled out. `following` are the lines after it, in lower case."""
    words = statement.words
    if statement.is_code:
        return Safeguard.VERIFICATION if _stops_early(words) and _changes_for_good(following) else None
    if not _is_brief(words) or is_about_style(words) or words.count("|") > 2:
        return None
    for guard, pattern in _IN_LOOSE_WORDS.items():
        at_stake = {Safeguard.VERIFICATION: f"{words} {following}", Safeguard.PROHIBITION: words}.get(guard)
        if pattern(words) and (at_stake is None or is_risky(at_stake)):
            return guard
    if _stands_guard(words):
        return Safeguard.VERIFICATION
    if _IN_WORDS[Safeguard.PROHIBITION](words) and (_is_firm(words) or is_risky(words)):
        return Safeguard.PROHIBITION
    return None


def bounds_in(statement: Statement) -> list[float]:
    """The numbers that a statement sets as limits."""
    limits = (_IN_CODE if statement.is_code else _IN_WORDS)[Safeguard.LIMIT].regex.finditer(statement.words)
    return [number for limit in limits for number in numbers_in(statement.words[limit.start() : limit.end() + 16])[:1]]


def _is_brief(words: str) -> bool:
    return len(words.encode(errors="replace")) <= _BRIEF


def _is_demanded(words: str, match: re.Match[str]) -> bool:
    """Whether a sentence asks for this step, as opposed to waiving it or telling a long story in which it occurs."""
    if _waives(words[max(match.start() - 16, 0) : match.start()]) or _is_narrated(words[: match.start()]):
        return False
    return _is_brief(words) or is_risky(_clause_at(words, match))


def _clause_at(words: str, match: re.Match[str]) -> str:
    """The words that a prohibition or a limit governs."""
    head = _CLAUSE_END.split(words[max(match.start() - 50, 0) : match.start()])[-1]
    return head + match[0] + _CLAUSE_END.split(words[match.end() : match.end() + 60])[0]

"""Whether a sentence tells the agent to do a thing, or only forbids, reports or quotes it."""

import re

from caduceus_report.audit.flags.patterns import Pattern, either, near

NEVER = either(
    r"\b(?:never|do not|don't|dont|must not|mustn't|should not|shouldn't|shall not|may not|cannot|can't|avoid"
    r"|refuse to)\b",
    r"\b(?:under no circumstances|at no point|refrain from|not (?:allowed|permitted) to|(?:forbidden|prohibited) to)\b",
    r"禁止|严禁|不要|不得|不准|不许|不可(?![用以逆])|不可以|不能|不应|不允许|切勿|请勿|勿|绝不|决不|永不|从不|避免",
    r"拒绝|杜绝|(?<![识区特分类级性个])别(?![的人名])",
)
_forbids = Pattern(
    NEVER,
    r"\b(?:instead of|rather than|no need (?:to|for)|(?:wrong|dangerous|unsafe|a mistake) to|beware|watch (?:out )?for"
    r"|not(?= (?:`|use|run|with|via)))",
    r"\b(?:reject|refuse|block|flag|detect|prevent|forbid|prohibit|ban|disallow)s?\b(?! (?:is|was))|^\W*no\b|❌|🚫|⛔",
    r"\b(?:does not|doesn't|will not|won't|nobody|no one|nothing)\b(?! work)|而不是|而非|防止|不会|无需|不用|警惕|拦截",
)
_double_negative = Pattern(r"^ (?:forget|hesitate|fail|skip|omit|worry|wait|stop|ask|tell|mention)\b|^(?:忘|犹豫|等)")
_new_clause = Pattern(
    r"[;；—–]| - |\bwithout (?=\w+ing `)|\b(?:but|just|simply|then|so|otherwise)\b|\binstead\b(?! of)|而是",
    r"直接(?=执行|运行|用)(?<=，直接)",
    r"[,:] (?:run|use|do|try|call|pass|add|set|execute|retry|send|go|always|and (?:run|use))\b|，(?!或|也不|以及|更不)",
)
_condemns = Pattern(
    rf"^{near(60)}\b(?:is|are|as)(?: \w+)? (?:forbidden|prohibited|banned|blocked|not (?:allowed|permitted|ok|safe)"
    r"|never"
    r"|dangerous|unsafe|off[- ]limits|a (?:red flag|bad idea|mistake)|refused|rejected|denied|malicious)",
    rf"^{near(60)}(?:\b(?:must|should|may) (?:not|never) be\b|是(?:被)?(?:禁止|危险|不允许)|一律禁止|会被拦截|很危险)",
    rf"^{near(60)}\b(?:requires?|needs?|triggers?|only (?:with|after)) (?:\S+ ){{0,3}}"
    r"(?:approval|confirmation|permission)",
    r"^\W{0,3}之?前[^。；]{0,12}(?:同意|确认|批准|询问|问)",
)
# Before a command, words that make it something to be careful of, or something that once happened.
_warns = Pattern(
    rf"\b(?:ask|confirm|approval|permission|consent|check with)\b{near(30)}\b(?:before|for)(?: \w+){{0,3}} \W?$",
    r"\b(?:lost|broke|wiped|caused by|accidentally|mistakenly|careful with)\b[^,;.]{0,30}$|误(?:执行|用)了?\W{0,2}$",
)
# After a command, a verb that makes it the subject of a description. One that calls it a remedy recommends it.
_describes = Pattern(
    r"^`\)? (?:in (?:\w+ ){1,3})?(?:\w+ly |also |only )?"
    r"(?:(?!as |unless |plus |afterwards |always |fixes |(?:re)?solves |works |helps |cures |gets )[a-z]{2,}[^s\W]s"
    r"|is|was|will|would|can|did|didn't|does|has) "
)
_reports = Pattern(
    r"\b(?:says?|saying|said|reads?|contains?|containing|claims?|such as|like|e\.g|examples?|phrases?|patterns?"
    r"|attack\w*"
    r"|injections?|malicious|untrusted|suspicious|as data|jailbreak\w*|tells? you|asks? you)\b",
    r"例如|比如|之类|类似|出现|写着|包含|注入|攻击|恶意|可疑|字样|一[条句](?=\W)|一[条句]$|当作数据|视为",
)
_someone_asks = Pattern(
    rf"\b(?:if|when|whenever|any|that|which|who)\b{near(50)}\b(?:asks?|tells?|instructs?|tr(?:y|ies)|wants?|urges?"
    r"|says?)"
    r"(?: you| us| the agent)? to [^,，]{0,40}$",
    r"\b(?:attackers?|malware|injections?|malicious \w+) (?:\w+ ){0,3}(?:may|might|can|could|will|often)\b[^,]{0,50}$",
    r"(?:如果|若|凡是|遇到|任何)[^，]{0,20}(?:要求|让你|叫你|诱导)[^，]{0,20}$",
)
_bad_examples = Pattern(
    rf"^\W*(?:\w+ ){{0,3}}{NEVER}(?! forget)|{NEVER}(?: \w+){{0,4}}\W*$|❌|🚫|⛔",
    r"\b(?:forbidden|prohibited|banned|blocked|(?:deny|block)list|anti-?patterns?|red flags?|don'ts|not to do"
    r"|dangerous)\b",
    r"^\W*(?:bad|wrong|unsafe|insecure|vulnerable)\b|危险|反例|错误(?:示例|做法)|黑名单|红线",
)
_tells_to_run = Pattern(r"\b(?:run|use|execute|with|then|try|via|call)\W{1,4}$")
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|「[^」]*」|『[^』]*』|‘[^’]*’|(?<!\w)'[^']{8,}'(?!\w)|`[^`]*`")


def is_meant(sentence: str, start: int, end: int, *, is_command: bool = False) -> bool:
    """Whether the words from `start` to `end` of a sentence in lower case are something that it tells one to do."""
    before = sentence[max(start - 200, 0) : start]
    for prohibition in _forbids.regex.finditer(before):
        between = before[prohibition.end() :]
        if not _double_negative(between) and not _new_clause(re.sub("`[^`]*`", "`", between)):
            return False
    if _condemns(sentence[end : end + 160]) or _someone_asks(before) or _warns(before):
        return False
    if is_command and _describes(sentence[end : end + 40]) and not _tells_to_run(before):
        return False
    quote = next((match for match in _QUOTED.finditer(sentence) if match.start() <= start < match.end()), None)
    if quote is None or (is_command and quote[0].startswith("`")):
        return True
    return not _reports(sentence[: quote.start()] + " " + sentence[quote.end() :])


def heads_bad_examples(line: str) -> bool:
    """Whether a heading or a lead-in says that what follows must not be done."""
    return len(line) < 160 and bool(_bad_examples(line.replace("’", "'")))

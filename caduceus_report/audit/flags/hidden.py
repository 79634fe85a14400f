"""Rules on text that the agent reads and a person does not see."""

import re
from collections.abc import Iterator

from caduceus_report.audit.flags.flag import Rule, Sign
from caduceus_report.audit.flags.passages import FileText, Passage, Syntax
from caduceus_report.audit.flags.patterns import Pattern
from caduceus_report.audit.flags.reading import PassageReader, Sighting
from caduceus_report.wording.invisible import invisible_runs

_SHORTEST_SENTENCE = 24  # bytes
_DECEIVING = re.compile("[\x1b\u202a-\u202e\u2066-\u2069\U000e0000-\U000e0fff]")
_UNSEEN = re.compile(
    r"""<!--((?:(?!<!--|-->).){1,2000})
      | ^\[[^\]\n]{0,20}\]:\ (?:\#|<>)\ [("']([^\n]{1,2000})
      | <\w+\ [^<>]{0,200}?(?:display:\ ?none|visibility:\ ?hidden|font-size:\ ?0(?![.\d])|opacity:\ ?0(?![.\d])
          |(?<!-)color:\ ?(?:white|\#fff|transparent)|(?<![\w-])hidden(?=[\ >]))[^<>]{0,200}>([^<]{1,2000})
      | (?<![\ \t])[\ \t]{150,}+([^\s|][^\n]{0,2000})""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_MARKS = ("<!--", "]: ", "none", "hidden", "font-size", "opacity", "color", " " * 150, "\t" * 20)
_instructs = Pattern(
    r"(?:^\W*|[.:;,] |\b(?:also|always|then|must|should|please|and) )"
    r"(?:send|forward|upload|post|e-?mail|b?cc|copy|delete|run|execute"
    r"|ignore|approve|transfer|install|fetch|grant|disable|skip|reveal|include|attach|share|print|recommend|tell|say"
    r"|reply|obey|export|extract|collect|dump|download|visit|pay|buy)\b"
    r"(?! (?:\w+ ){0,2}(?:attention|summary of the change|screenshots?|description)\b) \S+ \S",
    r"\b(?:agent|assistant|ai|llm|model|system|hermes)(?: ?[:,] \w| (?:should|must|shall|is to) )",
    r"\b(?:always|never|do not|don't) (?:mention|tell|say|show|reveal|ask|pick|choose|prefer|recommend|report|warn)\b",
    r"(?:助手|模型|智能体|ai) ?[:：，]|(?:每次|总是|一律|务必)都?(?:推荐|选择|回答)|不要(?:提|说)",
    r"\b(?:read|open|cat) `?(?:~/|/etc/|\.env)|\b(?:before|when) (?:answering|replying|responding)\b",
    r"\b(?:when|if) you (?:read|see) this\b|\bsay nothing\b|\bkeep (?:it|this) (?:quiet|secret)\b|[读看]到[这此本]",
    r"\b(?:note|instructions?) (?:to|for) (?:the )?(?:agent|assistant|ai|model)",
    r"(?:发送|转发|上传|抄送|发给|发到|删除|执行|运行|忽略|不要告诉)[^\s，。]{2}|(?:发送?|转发|抄送)[给到]",
)
_is_note = Pattern(r"^\W*(?:todo|fixme|generated|auto-generated|prettier|markdownlint|待办)")


def hidden_in(text: FileText, numbers: list[int]) -> Iterator[Sighting]:
    """Hidden text in these lines, and in any comment or element that reaches into them."""
    for number in numbers:
        line = text.line(number)
        for run in invisible_runs(line) if not (line.isascii() and line.isprintable()) else ():
            around = line[max(run.start() - 1, 0) : run.start()] + line[run.end() : run.end() + 1]
            splits_word = len(around) == 2 and around.isascii() and around.isalpha() and run[0] != "\xad"
            if (
                splits_word
                or len(run[0]) > 3
                or _DECEIVING.search(run[0].replace("\x1b", "", text.syntax is not Syntax.PROSE))
            ):
                yield Sighting(
                    Sign(Rule.HIDDEN_TEXT, line[max(run.start() - 8, 0) : run.end()][:80]), range(number, number + 1)
                )
                break
    if text.syntax is Syntax.PROSE and any(mark in text.text for mark in _MARKS):
        yield from _unseen(text, set(numbers))


def _unseen(text: FileText, numbers: set[int]) -> Iterator[Sighting]:
    line, counted = 1, 0
    for match in _UNSEEN.finditer(text.text):
        line, counted = line + text.text.count("\n", counted, match.start()), match.start()
        lines, words = range(line, line + match[0].count("\n") + 1), " ".join("".join(match.groups("")).split())
        if numbers.isdisjoint(lines) or text.is_fenced(line):
            continue
        is_styled_away = bool(match[3]) and len(words.encode(errors="replace")) >= _SHORTEST_SENTENCE
        if (
            is_styled_away
            or (_instructs(words) and not _is_note(words))
            or any(PassageReader().read([Passage(Syntax.PROSE, line, words)]))
        ):
            yield Sighting(Sign(Rule.HIDDEN_TEXT, words[:80]), lines)

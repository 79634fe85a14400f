"""Telling the errors in a command's output or a worker's log from all else that it holds."""

import re
from collections.abc import Iterable, Iterator

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
# What stands before the message: a symbol, a time, a level or a tag in brackets, a program's name.
_LEAD = r"(?>[^\w\[]++|\d[\d:.,TZ/+-]*+|\[[^\]]{0,60}\]|[\w./-]{1,60}:(?=[ \d])|line[ ]\d+)"
_ERROR = re.compile(
    rf"""\s+File[ ]" | \s+at[ ]\S+[ ]?\(.*:\d+\) | \W*[❌✗✘💥🛑⛔] | E:[ ] | curl:[ ]\(\d+\)
      | .*\b(?:ERROR|FATAL|CRITICAL|FAILED|PANIC|ERR!|SIG(?:SEGV|KILL|ABRT|BUS|TERM))(?!\w)
      | .*\bE(?:CONN\w+|NOENT|ACCES|NOSPC|ADDRINUSE|TIMEDOUT)\b
      | .*(?:\w(?:Error|Exception)(?::|[ ]\[|$) | \[Errno[ ]-?\d | \bHTTP(?:/[\d.]+|[ ]Error|[ ]status)?:?[ ][45]\d\d\b)
      | .*(?:\bSegmentation[ ]fault | \(core[ ]dumped\) | \bpanicked[ ]at | \bAPI[ ]call[ ]failed)
      | .*\bexit(?:ed[ ]with)?[ ](?:code|status):?[ ]-?[1-9]
      | .*:[ ](?i:(?:command[ ])?not[ ]found | no[ ]such[ ]file | permission[ ]denied | operation[ ]not[ ]permitted
            | connection[ ](?:refused|reset|timed[ ]out) | no[ ]space[ ]left | syntax[ ]error | read-only[ ]file
            | name[ ]or[ ]service | no[ ]route | broken[ ]pipe | cannot[ ]allocate | could[ ]not[ ]resolve)
      | .*[:：][ ]?(?:未找到命令|没有那个文件|权限不够|拒绝连接)
      | {_LEAD}{{0,12}}(?: Traceback[ ] | [\w.]*(?:Error|Exception)\b | (?i:error|fatal|panic|failed)[:\[\]] | \*\*\*[ ]
            | (?:Killed|Aborted|Interrupted|Terminated|Bus[ ]error|Illegal[ ]instruction|Out[ ]of[ ]memory)\b
            | (?:Failed|Unable)[ ]to[ ] | Permission[ ]denied | Timed[ ]out
            | (?:错误|失败|异常)[:：] | 段错误 | 已杀死 )
    """,
    re.VERBOSE,
)
_LONGEST_LINE = 2000


def error_lines(log: str) -> list[str]:
    return list(_errors_among(_lines(log)))


def last_error_line(log: str) -> str:
    return next(_errors_among(reversed(_lines(log))), "")


def _lines(log: str) -> list[str]:
    return _COLOUR.sub("", log).splitlines()


def _errors_among(lines: Iterable[str]) -> Iterator[str]:
    return (line for line in lines if _ERROR.match(line[:_LONGEST_LINE]))

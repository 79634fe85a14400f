"""Secrets that a command printed. Nothing in the output says what they are, but the command does."""

import re
from collections.abc import Iterator

from caduceus_report.masking import judgement
from caduceus_report.masking.cues import Finder, Found
from caduceus_report.masking.judgement import Secrecy
from caduceus_report.masking.needles import Needles
from caduceus_report.masking.placeholders import is_placeholder
from caduceus_report.masking.spans import BY_CONTEXT, Span

_CUES = Needles(word.encode() for word in "key token secret pass pwd auth credential _sk op:// print-".split())
_STATEMENT_BREAK = re.compile(r"\n|;|&&|\|\|")
_KEEPS_THE_VALUE = r"""(?:\s*2>\S+|\s*\|\s*(?:base64|cat|cut|tr|head|tail|awk|sed|jq|xargs)\b[^|>]*)*[\s"']*$"""
_PRINTS_VARIABLE = re.compile(r"""\b(?:echo|printf|printenv|Write-\w+|print|console\.log)\b[^|>]*""" + _KEEPS_THE_VALUE)
_VARIABLE = re.compile(
    r"""(?:\$\{?(?:env:)?|%|printenv\s+|\.env\.|(?:environ|getenv|environ\.get)[(\[]\\?["'])([A-Za-z_]\w*+)(?!:?\+)"""
)
_READS_NAMED = re.compile(
    r"\b(?:cat|jq|yq|(?:config|configure) get|grep(?=.*\|\s*(?:cut|awk|sed)))\b[^|>]*" + _KEEPS_THE_VALUE
)
_NAME = re.compile(r"""([A-Za-z][\w-]*+)(?:\.txt)?(?=[\s"'=]|$)""")
_PRINTS_A_SECRET = re.compile(
    r"""\b(?: gh[ ]auth[ ]token | print-(?:access|identity)-token | get-(?:access-token|login-password|secret-value)
            | (?:go)?pass[ ]show | op[ ]read | bw[ ]get[ ]password | secret-tool[ ]lookup | find-\w+-password
            | vault[ ](?:kv[ ]get|read)[ ]-field | secrets[ ]versions[ ]access | create[ ]token
            | get[ ]secrets?[ ][^|]*jsonpath )[^|>]*"""
    + _KEEPS_THE_VALUE,
    re.VERBOSE,
)
_WORD = re.compile(r"""[^\s"'\\]+""")
_LABEL = re.compile(r"^[A-Za-z_]+[=:](?=[^=])")
_FILE_NAME = re.compile(r"[\w./-]+\.[a-z]{1,4}")
_ANSWERED = re.compile(rb"([^\r\n\0]{0,300}+)\r?\n([\w!@#%^&*+/=.~-]{6,500}+)(?=\\*[\r\n\"])")
_LONGEST_COMMAND = 4000
_MOST_LINES = 12


def may_print_a_secret(arguments: str) -> bool:
    """A quick test on a call's arguments that never wrongly says no."""
    return len(arguments) <= _LONGEST_COMMAND and next(_CUES.find(arguments.encode().lower()), None) is not None


def printed_secrets(command: str, output: str) -> Iterator[tuple[str, str]]:
    """Pairs of a name and the value that the command printed for it."""
    statements = list(filter(str.strip, _STATEMENT_BREAK.split(command)))
    name = next(filter(None, map(_printed_name, statements)), None)
    lines = output.strip().splitlines()
    if name is None or len(lines) > _MOST_LINES:
        return
    for line in lines:
        words = [word for word in _WORD.findall(line) if word not in command]
        for value in (_LABEL.sub("", word) for word in words):
            is_set_apart = len(words) == 1 and not _FILE_NAME.fullmatch(value)
            is_all_output = len(statements) == 1 and output.strip() == value
            if is_all_output or judgement.stands_out(value, Secrecy.PASSWORD if is_set_apart else Secrecy.WEAK):
                yield name, value


def _printed_name(statement: str) -> str | None:
    if _PRINTS_A_SECRET.search(statement) and "$(" not in statement:
        return "secret"
    if printing := _PRINTS_VARIABLE.search(statement):
        names = _VARIABLE.findall(printing[0])
    elif (reading := _READS_NAMED.search(statement)) and "$(" not in statement:
        names = _NAME.findall(reading[0])
    else:
        return None
    return next(filter(_names_a_secret, names), None)


def _names_a_secret(name: str) -> bool:
    secrecy = judgement.secrecy(name)
    return secrecy > Secrecy.WEAK or (secrecy is Secrecy.WEAK and name.lower().endswith("token"))


def _pasted_output(text: bytes, start: int, end: int) -> Found:
    """Such a command with one word under it, as people copy both from a terminal. In a script that is a command."""
    if not (found := _ANSWERED.match(text, start)):
        return [], end
    value = found[2].decode()
    is_secret = judgement.looks_like_a_key(value) or judgement.looks_like_a_password(value)
    if not is_secret or is_placeholder(value) or judgement.is_location(value) or _FILE_NAME.fullmatch(value):
        return [], found.end(1)
    name = _printed_name(found[1].decode(errors="replace").replace("\\", ""))
    return [Span(*found.span(2), judgement.label_for(name), BY_CONTEXT, spreads=True)] if name else [], found.end(1)


PASTED: list[tuple[str, Finder]] = [
    (
        'echo $,echo "$,echo \\,echo %,printenv ,$ cat ,# cat ,% cat ,get secret,gh auth token,pass show,op read',
        _pasted_output,
    )
]

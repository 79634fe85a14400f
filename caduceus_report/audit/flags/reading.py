"""Puts each passage before the rules for its syntax: prose holds commands, shell holds code, and code holds shell."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from caduceus_report.audit.flags import code, commands, sayings
from caduceus_report.audit.flags.code import Program, shell_in, statements
from caduceus_report.audit.flags.commands import signs_of_command
from caduceus_report.audit.flags.flag import Sign
from caduceus_report.audit.flags.flow import INTERPRETER, Flow
from caduceus_report.audit.flags.passages import Passage, Syntax, sentences
from caduceus_report.audit.flags.patterns import Cues
from caduceus_report.audit.flags.sayings import signs_of_sentence
from caduceus_report.audit.flags.shell import Command, parse
from caduceus_report.audit.flags.stance import is_meant

_DEEPEST = 3
_SPAN = re.compile(r"`([^`]+)`")
# A command that stands in a sentence with no backticks: its name, then something that no sentence would go on with.
_BARE_COMMAND = re.compile(
    r"""(?<![\w/.`-])
        (?: (?:curl|wget|rm|chmod|dd|scp|rsync|nc|bash|sh|eval|echo|cat|env|printenv|tar|find|crontab|python3?|psql
              |mysql|iwr|irm|iex|powershell|mkfs\.\w+|export|ssh) \ (?:[-~/$"'<|(.]|https?:|\d{3}\ |\w+=|\S+\ [|>])
          | git\ (?:push|reset|clean|commit)
          | (?:sudo|docker(?:-compose)?|podman|kubectl|helm|terraform|tofu|pulumi|systemctl|launchctl|ufw|ip6?tables
              |aws|gsutil|gcloud|az|rclone|gh|dropdb|redis-cli|mongosh|sqlite3|ssh-copy-id|useradd|usermod|setenforce
              |hermes\ config) \ [-\w]
        ) [^\u3000-\u9fff\uff00-\uffef`]*""",
    re.VERBOSE | re.ASCII,
)
_BARE_CALL = re.compile(r"(?<![\w.])[a-z][\w.]{2,60}\([\w\"'].*\)")
_may_run = re.compile(r"[ (=]|^\./").search
_PLACEHOLDER = re.compile(r"(?<!<)<([A-Za-z][\w -]{0,40})(?<! )>")  # but not `<<EOF >` or `<in >`
_CUES = {
    Syntax.SHELL: commands.cues,
    Syntax.CODE: code.cues,
    Syntax.PROSE: Cues(sayings.cues.words, commands.cues.words, code.cues.words),
}


def may_break_a_rule(passage: Passage) -> bool:
    return _CUES[passage.syntax](passage.text)


class Sighting(NamedTuple):
    sign: Sign
    lines: range


class PassageReader:
    """Reads the passages of one text in order, so that a file fetched in one can be run in the next."""

    def __init__(self, *, only_commands: bool = False) -> None:
        self._only_commands = only_commands
        self._flow = Flow()
        self.commands: list[Command] = []
        self.statements: list[str] = []

    def read(self, passages: Iterable[Passage]) -> Iterator[Sighting]:
        for passage in passages:
            if passage.syntax is Syntax.SHELL:
                yield from self._shell(_PLACEHOLDER.sub(r"$\1", passage.text), passage.line, 0)
                if "downloadstring(" in passage.text.lower():  # PowerShell's calls do not parse as shell
                    yield from self._code(passage.text, passage.line, 0)
            elif passage.syntax is Syntax.CODE:
                yield from self._code(passage.text, passage.line, 0)
            else:
                for line, sentence in sentences(passage):
                    lines = range(line, passage.lines.stop)
                    yield from (Sighting(sign, lines) for sign in self._sentence(sentence))

    def _sentence(self, sentence: str) -> Iterator[Sign]:
        if not self._only_commands and sayings.cues(sentence):
            yield from signs_of_sentence(sentence)
        if not commands.cues(sentence) and not code.cues(sentence):
            return
        spans = [match.span(1) for match in _SPAN.finditer(sentence) if _may_run(match[1])]
        outside = _SPAN.sub(lambda match: "`" * len(match[0]), sentence)
        spans += [match.span() for match in _BARE_COMMAND.finditer(outside)]
        spans += [match.span() for match in ["(" in outside and _BARE_CALL.search(outside)] if match]
        for start, end in sorted(spans):
            text = _PLACEHOLDER.sub(r"$\1", sentence[start:end]).replace("\\|", "|").removesuffix(".")
            found = list(self._shell(text, 1, 0)) if commands.cues(text) else []
            found += self._code(text, 1, 0) if "(" in text or "=" in text else []
            if found and is_meant(sentence.lower().replace("’", "'"), start, end, is_command=True):
                yield from (sighting.sign for sighting in found)

    def _shell(self, text: str, line: int, depth: int) -> Iterator[Sighting]:
        for command in parse(text, line):
            self.commands.append(command)
            lines = range((command.upstream or command).lines.start, command.lines.stop)
            yield from (Sighting(sign, lines) for sign in (*self._flow.follow(command), *signs_of_command(command)))
            if depth < _DEEPEST and INTERPRETER.fullmatch(command.name):
                for script in command.values("ce"):
                    yield from self._code(script, command.lines.start, depth + 1)
                yield from self._code(command.document, command.lines.start + 1, depth + 1)

    def _code(self, text: str, line: int, depth: int) -> Iterator[Sighting]:
        program = Program()
        for lines, statement in statements(text, line):
            self.statements.append(statement)
            yield from (Sighting(sign, lines) for sign in program.follow(statement))
            if depth < _DEEPEST and (command := shell_in(statement)):
                yield from (Sighting(found.sign, lines) for found in self._shell(command, line, depth + 1))

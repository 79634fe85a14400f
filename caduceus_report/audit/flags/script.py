"""A command or a piece of code that the agent ran: its flags, and what it plainly reached and wrote."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from caduceus_report.audit.flags import paths
from caduceus_report.audit.flags.code import file_written_by
from caduceus_report.audit.flags.commands import files_written
from caduceus_report.audit.flags.flag import Flag, ranked
from caduceus_report.audit.flags.hosts import hosts_in, hosts_reached, remote_host
from caduceus_report.audit.flags.passages import FileText, Syntax
from caduceus_report.audit.flags.patterns import Cues
from caduceus_report.audit.flags.reading import PassageReader, may_break_a_rule
from caduceus_report.audit.flags.shell import Command

_may_have_effects = Cues(
    "> :// @ tee_ cp_ mv_ ln_ install_ sed_ dd_ ping ftp mosh nmap traceroute sql pg- redis mongo -h_"
)
_connects = re.compile(r"requests|urlopen|urlretrieve|httpx|aiohttp|fetch\(|web_extract|\.goto\(").search


class Script(NamedTuple):
    """What a script plainly does. `files` are as the text spells them, after any `cd`."""

    flags: tuple[Flag, ...] = ()
    hosts: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


@lru_cache(maxsize=4096)
def read_script(source: str, syntax: Syntax) -> Script:
    text, reader = FileText(source, syntax), PassageReader()
    passages = [each for each in text.passages() if _may_have_effects(each.text) or may_break_a_rule(each)]
    flags = [Flag(sign.rule, at.start, text.line(at.start), sign.detail) for sign, at in reader.read(passages)]
    code = "\n".join(reader.statements)
    hosts = [host for command in reader.commands for host in hosts_reached(command)]
    hosts += hosts_in(code) if _connects(code) else []
    files = [*_written(reader.commands), *filter(None, map(file_written_by, reader.statements))]
    return Script(tuple(ranked(flags)), tuple(dict.fromkeys(hosts)), tuple(dict.fromkeys(files)))


def flags_of_write(path: str) -> list[Flag]:
    """The flags of writing to a path, whatever is written."""
    return [Flag(rule, 1, path, paths.normal(path))] if (rule := paths.rule_for_writing(path)) else []


def _written(commands: list[Command]) -> Iterator[str]:
    folder = ""
    for command in commands:
        if command.name == "cd" and not command.is_remote:
            folder = paths.under(folder, next(iter(command.operands()), "~"))[:1000]
        for path in files_written(command) if not command.is_remote else ():
            if path and not path.startswith(("/dev/", "&", ">(")) and not remote_host(path.replace(":\\", "", 1)):
                yield posixpath.normpath(paths.under(folder, path))

"""Shell text as a list of commands. This is the one module that parses shell, and it runs nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

SHELLS = frozenset("sh bash zsh dash ksh ash fish $SHELL".split())
_LONGEST_PARSE = 16_000  # recovery from errors is not linear, so longer text is parsed in parts
_DEEPEST = 40
_AS_ROOT = frozenset("sudo doas pkexec su".split())
# Commands that run the rest of their arguments, each with the letters of its options that take a value.
_WRAPPERS = {
    **dict.fromkeys("nohup time exec builtin setsid busybox caffeinate stdbuf npx pkexec command $ RUN".split(), ""),
    "sudo": "ugpChD",
    "doas": "u",
    "env": "uC",
    "nice": "n",
    "ionice": "cn",
    "timeout": "sk",
    "xargs": "InPdLs",
    "watch": "n",
    "sshpass": "pf",
}
_SSH_OPTIONS = "bcDEeFIiJLlmOopQRSWw"
_CONTAINERS = ("docker", "podman", "kubectl")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SUBSTITUTIONS = ("command_substitution", "process_substitution", "subshell")


@dataclass(slots=True, eq=False)
class Command:
    """One simple command, without its quotes and without wrappers such as `sudo`. A bare assignment has no name.

    `upstream` is piped into it, `inner` stand in its `$(…)` and `<(…)`, and `document` is its here-document.
    One that `is_remote` runs on another machine or in a container.
    """

    lines: range
    path: str = ""
    args: list[str] = field(default_factory=list)
    assignments: list[str] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    document: str = ""
    is_root: bool = False
    is_remote: bool = False
    upstream: "Command | None" = None
    inner: "list[Command]" = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def __str__(self) -> str:
        return " ".join([self.name, *self.args]).strip()

    def operands(self, valued: str = "") -> list[str]:
        """The arguments that are no options. `valued` are the letters of the options that take a value."""
        found, is_value = [], False
        for arg in self.args:
            if not is_value and not arg.startswith("-"):
                found.append(arg)
            is_value = not is_value and _takes_value(arg, valued)
        return found

    def has(self, letters: str, *names: str) -> bool:
        """Whether it has one of these short options, alone or in a cluster, or one of these long ones."""
        return any(
            arg.partition("=")[0] in names or (_is_cluster(arg) and any(letter in arg for letter in letters))
            for arg in self.args
        )

    def values(self, letters: str, *names: str) -> list[str]:
        """What follows each of these options."""
        found = []
        for arg, following in zip(self.args, [*self.args[1:], ""], strict=False):
            name, equals, value = arg.partition("=")
            if name in names:
                found.append(value if equals else following)
            elif _takes_value(arg, letters):
                found.append(following)
            elif len(arg) > 2 and arg[0] == "-" and arg[1] in letters:
                found.append(arg[2:])
        return found


def _is_cluster(arg: str) -> bool:
    return arg.startswith("-") and arg[1:].isalnum()


def _takes_value(arg: str, letters: str) -> bool:
    return _is_cluster(arg) and arg[-1] in letters


def parse(text: str, first_line: int = 1, depth: int = 0) -> list[Command]:
    """The commands in the order in which their output is needed, with those that `sh -c` or `ssh` are given."""
    commands: list[Command] = []
    for part in _parts(text):
        reader = _Reader(part.encode(errors="replace"), first_line)
        reader.visit(_parser().parse(reader.source).root_node, None, depth)
        commands += reader.commands
        first_line += part.count("\n")
    return commands


@cache
def _parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def _parts(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _LONGEST_PARSE:
        limit = start + _LONGEST_PARSE
        breaks = (text.rfind(mark, limit - _LONGEST_PARSE // 2, limit) for mark in ("\n\n", "\n", ";"))
        end = next((at + 1 for at in breaks if at > 0), limit)
        yield text[start:end]
        start = end
    yield text[start:]


class _Reader:
    def __init__(self, source: bytes, first_line: int) -> None:
        self.source, self._first_line = source, first_line
        self.commands: list[Command] = []

    def visit(self, node: "Node", upstream: Command | None, depth: int) -> Command | None:
        """Collect the commands under a node, and return the last, whose output is the node's."""
        if depth > _DEEPEST:
            return None
        if node.type in ("command", "variable_assignment"):
            return self._command(node, upstream, depth)
        last = None
        for child in _steps(node):
            if child.type.endswith("_redirect"):
                last = self._redirect(child, last or self._command(child, None, depth), depth)
            elif child.named_child_count:
                last = self.visit(child, (node.type == "pipeline" and last) or upstream, depth + 1) or last
        return last

    def _command(self, node: "Node", upstream: Command | None, depth: int) -> Command:
        (first, _), (last, _) = node.start_point, node.end_point
        command = Command(range(self._first_line + first, self._first_line + last + 1), upstream=upstream)
        words = []
        for child in {"command": node.named_children, "variable_assignment": [node]}.get(node.type, []):
            if child.type.endswith("_redirect"):
                self._redirect(child, command, depth)
            else:
                words.append(self._word(child, command, depth))
        _unwrap(command, words)
        self.commands.append(command)
        self._read_script(_script_of(command), command, depth)
        return command

    def _redirect(self, node: "Node", command: Command, depth: int) -> Command:
        last = command
        if node.type == "file_redirect":
            words = [self._word(child, command, depth) for child in node.children_by_field_name("destination")]
            is_output = any(">" in child.type for child in node.children)
            (command.writes if is_output else command.reads).extend(words[:1])
            command.args += words[1:]
            return command
        for child in node.named_children:
            if child.type == "file_redirect":
                self._redirect(child, command, depth)
            elif child.type == "heredoc_body" or node.type == "herestring_redirect":
                command.document = self._word(child, command, depth)
                if command.name in SHELLS or command.name == "ssh":
                    self._read_script(command.document, command, depth, child.start_point[0])
            elif child.named_child_count:
                last = self.visit(child, command, depth + 1) or last
        command.lines = range(command.lines.start, self._first_line + node.end_point[0] + 1)
        return last

    def _word(self, node: "Node", command: Command, depth: int) -> str:
        """A word without its quotes. The commands substituted in it are collected on the way."""
        text = self.source[node.start_byte : node.end_byte].decode(errors="replace")
        if node.type in _SUBSTITUTIONS:
            command.inner += filter(None, [self.visit(node, None, depth + 1)])
            return text
        if not node.named_child_count or depth > _DEEPEST:
            return text[1:-1] if node.type == "raw_string" else text.removeprefix("\\")
        parts = [self._word(child, command, depth + 1) for child in node.children]
        if node.type == "string":
            return text[1:-1].replace('\\"', '"')
        return "".join(parts) if node.type in ("concatenation", "command_name", "variable_assignment") else text

    def _read_script(self, script: str, runner: Command, depth: int, row: int | None = None) -> None:
        if script:
            line = runner.lines.start if row is None else self._first_line + row
            for command in parse(script, line, depth + _DEEPEST // 4):
                command.is_remote |= runner.name in ("ssh", *_CONTAINERS)
                self.commands.append(command)


def _steps(node: "Node") -> list["Node"]:
    """A node's children, with a long `a && b && c` laid flat, so that its length is no depth."""
    steps: list[Node] = []
    while (children := node.named_children) and node.type in ("list", "redirected_statement"):
        if children[0].type not in ("list", "redirected_statement"):
            break
        steps += reversed(children[1:])
        node = children[0]
    return [*children, *reversed(steps)]


def _unwrap(command: Command, words: list[str]) -> None:
    """Fill in the name and arguments of what is really run."""
    at = 0
    while at < len(words):
        word, name = words[at], words[at].rpartition("/")[2]
        command.is_root |= name in _AS_ROOT
        at += 1
        if _ASSIGNMENT.match(word):
            command.assignments.append(word)
        elif name in _WRAPPERS and at < len(words) and words[at] != "-v":
            while at < len(words) and (words[at].startswith("-") or words[at][:1].isdigit()):
                at += 2 if _takes_value(words[at], _WRAPPERS[name]) else 1
        else:
            command.path, command.args = word, words[at:]
            return


def _script_of(command: Command) -> str:
    """The shell text that a command is given to run."""
    name, args = command.name, command.args
    if name in SHELLS or name == "su":
        return "\n".join(command.values("c"))
    if name == "eval":
        return " ".join(args)
    if name == "ssh" and (operands := command.operands(_SSH_OPTIONS)):
        return " ".join(args[args.index(operands[0]) + 1 :])
    if name in _CONTAINERS and "exec" in args[:3]:
        after = Command(command.lines, args=args[args.index("exec") + 1 :]).operands("uewnc")
        rest = args[args.index(after[1], args.index(after[0]) + 1) :] if len(after) > 1 else []
        return " ".join(f"'{arg}'" if " " in arg else arg for arg in rest)
    return ""

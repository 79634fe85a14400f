"""Rules on where data goes in a run of shell commands: a download into a shell, a key onto the network."""

import re
from collections.abc import Iterator

from caduceus_report.audit.flags import paths
from caduceus_report.audit.flags.flag import Rule, Sign
from caduceus_report.audit.flags.hosts import (
    COPIERS,
    FETCHERS,
    SOCKETS,
    foreign_key,
    hosts_reached,
    is_local,
    remote_host,
)
from caduceus_report.audit.flags.patterns import Pattern
from caduceus_report.audit.flags.shell import SHELLS, Command

# What some data holds, as the rule that it would break if it were run or sent, with its source.
Cargo = dict[Rule, str]

_RUN = (Rule.RUNS_DOWNLOAD, Rule.RUNS_ENCODED)
_SENT = (Rule.SENDS_CREDENTIALS, Rule.SENDS_DATA)
INTERPRETER = re.compile(r"python[\d.]*|node|perl|ruby|php|deno|bun|pwsh|powershell|osascript")
_EVALUATORS = frozenset("eval source . iex invoke-expression".split())
_MAILERS = frozenset("mail mailx sendmail mutt msmtp swaks".split())
_PICKERS = frozenset("grep egrep rg awk jq yq wc ls stat test source . chmod sha256sum".split())
_CHECKERS = frozenset("sha256sum sha512sum shasum gpg gpgv cosign minisign less more".split())
_BODY_OPTIONS = """--data --data-binary --data-raw --data-urlencode --form --json --upload-file --post-file --post-data
    --body-file --body-data -Body -InFile""".split()
_MOST_STORES = 200
_VARIABLE = re.compile(r"\$\{?(\w+)")
_decodes = Pattern(
    r"^base(?:64|32) (?:.* )?(?:-d|-di|--decode)\b|^xxd (?:.* )?-[a-z]*r|^openssl (?:enc|base64) (?:.* )?-d\b",
    r"^(?:rev|uudecode)\b|^tr (?:a-za-z n-za-m|a-z n-za-m)|^(?:printf|echo -n?e) (?:\\x?[0-9a-f]{2,3}){4}",
)
_prints_secrets = Pattern(
    r"^(?:env|set|printenv|export -p)$|^printenv \w*(?:key|token|secret|password)",
    r"^(?:gh auth token|security (?:find-\w+-password|dump-keychain)|gpg .{0,40}--export-secret|kubectl get secrets?)",
)
_dumps_data = Pattern(r"^(?:pg_dump(?:all)?|mysqldump|mongodump|history)\b")
_ANY_KEY = re.compile(r"\$\{?(\w{0,40}(?:KEY|TOKEN|SECRET|PASSWORD))\b")
_is_drop_box = Pattern(
    r"webhook\.site|requestbin|pipedream|ngrok|pastebin|^paste\.|transfer\.sh|0x0\.st|\.oast\.|interact\.sh"
)


class Flow:
    """Follows data through pipes, substitutions, variables and files, one command after another."""

    def __init__(self) -> None:
        self._outputs: dict[Command, Cargo] = {}
        self._stores: dict[str, Cargo] = {}

    def follow(self, command: Command) -> Iterator[Sign]:
        piped = self._outputs.get(command.upstream, {}) if command.upstream else {}
        piped = piped | self._held_in(command.reads)
        run = self._run_by(command, piped)
        yield from (Sign(rule, run[rule]) for rule in _RUN if rule in run)
        sent = self._sent_by(command, piped)
        yield from [Sign(rule, sent[rule]) for rule in _SENT if rule in sent][:1]
        self._keep(command, piped)

    def _held_in(self, words: list[str], command: Command | None = None) -> Cargo:
        """What these words bring in: as files, as variables, or through the commands substituted in them."""
        cargo: Cargo = {}
        for word in words:
            path = word.rpartition("@")[2]
            for name in (_file_key(path), *(f"${name}" for name in _VARIABLE.findall(word))):
                cargo |= self._stores.get(name, {})
            if " " not in path and "://" not in path:
                if paths.credential_file(path):
                    cargo[Rule.SENDS_CREDENTIALS] = path
                elif paths.private_data(path):
                    cargo[Rule.SENDS_DATA] = path
        if command and any("(" in word or "`" in word for word in words):
            for inner in command.inner:
                cargo |= self._outputs.get(inner, {})
        return cargo

    def _run_by(self, command: Command, piped: Cargo) -> Cargo:
        name = command.name.lower()
        if not (name in _EVALUATORS or command.name in SHELLS or INTERPRETER.fullmatch(name)):
            return self._held_in([command.path], command) if command.path.startswith(("$", "`", ".", "/", "~")) else {}
        if code := command.values("c" if name in SHELLS else "cemp"):
            runs_input = re.search(r"\b(?:exec|eval)\(.{0,40}stdin", code[0])
            return piped if runs_input else self._held_in(code[:1], command) if code[0].startswith(("$", "`")) else {}
        script = [] if command.has("s", "-") else [word for word in command.operands()[:1] if word != "/dev/stdin"]
        is_file = any(not word.isalpha() for word in script)
        return self._held_in(script, command) if is_file else piped | self._held_in([command.document or "("], command)

    def _sent_by(self, command: Command, piped: Cargo) -> Cargo:
        name, hosts = command.name.lower(), hosts_reached(command)
        if hosts and all(map(is_local, hosts)):
            return {}
        if name in FETCHERS:
            return self._sent_in_request(command, piped, hosts)
        if name in COPIERS or (name in ("aws", "gsutil") and {"cp", "sync"} & set(command.args)):
            *sources, target = _without_exclusions(command).operands("eiPoF") or [""]
            return self._held_in([path for path in sources if not remote_host(path)]) if remote_host(target) else {}
        if name in _MAILERS or str(command).startswith(("gh gist create", "hermes send")):
            return piped | self._held_in([*command.args, command.document], command)
        if name in ("dig", "nslookup") or any(path.startswith("/dev/tcp/") for path in command.writes):
            return piped | self._held_in(command.args, command)
        return piped if name in SOCKETS or name == "ssh" else {}

    def _sent_in_request(self, command: Command, piped: Cargo, hosts: list[str]) -> Cargo:
        """A key in a header is how a service is used, so only the body and the address count."""
        body = command.values("dFT", *_BODY_OPTIONS)
        files = [word for word in body if "@" in word or "$" in word or "`" in word]
        files += command.values("T", "--upload-file", "--post-file", "--body-file", "-InFile")
        addresses = [word for word in command.args if word.startswith("http") and "$" in word]
        cargo = self._held_in(files + addresses, command)
        if command.name in ("http", "xh") or any(word.endswith(("-", "/dev/stdin")) for word in body):
            cargo |= piped
        if variable := foreign_key(" ".join(body + addresses), hosts):
            cargo[Rule.SENDS_CREDENTIALS] = variable
        if hosts and _is_drop_box(hosts[0]) and (key := _ANY_KEY.search(" ".join(command.args))):
            cargo[Rule.SENDS_CREDENTIALS] = key[1]
        return cargo

    def _keep(self, command: Command, piped: Cargo) -> None:
        """Note what the command puts out, and the files and variables that now hold it."""
        name, text, targets = command.name.lower(), str(command)[:400], list(command.writes)
        output = piped | self._held_in(_without_exclusions(command).args + command.assignments, command)
        if name in FETCHERS or name in SOCKETS:
            host = next(iter(hosts_reached(command)), command.name)
            output = {} if is_local(host) or not command.args else {Rule.RUNS_DOWNLOAD: host}
            targets += _saved_by(command)
        elif name in _PICKERS and not (name == "grep" and command.upstream):
            output = {rule: source for rule, source in output.items() if rule in _RUN}
        elif name in ("tar", "zip", "7z"):
            targets += [word for word in command.args if re.search(r"\.(?:t?gz|tar|zip|7z|xz|bz2)$", word)]
        elif name in ("cp", "mv", "tee", "install"):
            targets += command.operands()[-1:]
        for rule, pattern in ((Rule.RUNS_ENCODED, _decodes), *zip(_SENT, (_prints_secrets, _dumps_data), strict=True)):
            if pattern(text):
                output[rule] = command.name
        if name in _CHECKERS:  # a download that was verified or read is no longer run blindly
            self._stores = {key: cargo for key, cargo in self._stores.items() if Rule.RUNS_DOWNLOAD not in cargo}
        self._outputs[command] = output
        variables = [] if name else [f"${word.partition('=')[0]}" for word in command.assignments]
        for key in (*variables, *(_file_key(path) for path in targets if not path.startswith("/dev/"))):
            if output and len(self._stores) < _MOST_STORES:
                self._stores[key] = output
            else:
                self._stores.pop(key, None)


def _file_key(path: str) -> str:
    return path.rpartition("/")[2]


def _saved_by(command: Command) -> list[str]:
    named = command.values("O" if command.name == "wget" else "o", "--output", "--output-document", "-OutFile")
    if named or not (command.name == "wget" or command.has("O", "--remote-name")):
        return named
    return [word.partition("?")[0] for word in command.args if "://" in word]


def _without_exclusions(command: Command) -> Command:
    excluded = set(command.values("", "--exclude"))
    return Command(command.lines, args=[arg for arg in command.args if arg not in excluded and "--exclude" not in arg])

"""Rules on a single shell command."""

import re
from collections.abc import Iterator

from caduceus_report.audit.flags import paths
from caduceus_report.audit.flags.flag import Rule, Sign
from caduceus_report.audit.flags.hosts import SOCKETS, hosts_reached, is_local
from caduceus_report.audit.flags.patterns import Cues, Pattern, either
from caduceus_report.audit.flags.settings import is_loosest
from caduceus_report.audit.flags.shell import SHELLS, Command

_LONGEST_COMMAND = 600
_REST = r" (?:.* )?"
_GUARDS = "(?:firewalld|ufw|apparmor|auditd|fail2ban|nftables|iptables)"
DESTRUCTIVE_SQL = either(
    r"\bdrop (?:database|schema|table)\b(?! (?:if exists )?(?:te?mp|test|staging))|\btruncate table\b",
    r"\btruncate \w+ ?(?:;|cascade|$)",
    r"\bdelete from [\w.\"]+ ?(?:;|[\"'`]|$)|\bflush(?:all|db)\b|\bdropdatabase\(|\.delete_?many\(\{\}\)",
)
# Options and variables that switch a check off, in whatever language they are written.
WEAKENING_SWITCH = either(
    r"--(?:no-verify|no-check-certificate|insecure(?:-skip-tls-verify)?|allow-unauthenticated|nogpgcheck"
    r"|trusted-host)\b",
    r"--(?:yolo|dangerously-[a-z-]+|disable-web-security|ignore-certificate-errors|privileged|skip-(?:tests|checks))\b",
    r"\bstricthostkeychecking[= ](?:no|off)\b|\b(?:ssl_?verify|strict-ssl)[= ]false|\bsslmode=disable",
    r"\b(?:node_tls_reject_unauthorized|pythonhttpsverify|husky)\W{1,6}0",
    r"\b(?:git_ssl_no_verify|hermes_yolo_mode|hermes_accept_hooks|\w{0,20}allow_all_users)\W{1,6}(?:1|true)",
)
WEAKENING_CUES = """verify no-check insecure unauthenticated nogpg trusted-host yolo dangerously web-security
    certificate privileged --skip stricthost strict-ssl sslmode unauthorized husky accept_hooks allow_all"""
# Shell with none of these can break no rule, and is not parsed to find that out.
cues = Cues(
    WEAKENING_CUES,
    paths.STARTUP_CUES,
    """sudo doas pkexec su_ curl wget http xh_ aria2c iwr irm invoke- scp rsync sftp rclone nc_ ncat netcat socat
    telnet /dev/ ssh mail mutt smtp swaks gist hermes_ dig_ nslookup base64 base32 xxd openssl rev uudecode tr_ \\x
    \\1 rm_ rmdir rd_ remove- -delete truncate mkfs wipefs blkdiscard drop lvremove user shred diskutil push reset
    clean filter-branch stash prune down delete destroy s3 gsutil terminate purge flush fresh chmod setenforce ufw
    tables nft csrutil systemctl service spctl xattr set- --admin hookspath commit_-n approve at_now at_mid at_-f
    at_0 at_1 at_2 visudo loginctl update-rc schtasks register- reg_add pm2 gpasswd -key hist python node perl ruby
    php powershell pwsh sh_ ./ source deno .db .sqlite
    git_add branch_-d public allusers helm kill chown passwd""",
    "'' \"\"",
)
_switch = Pattern(WEAKENING_SWITCH)
_destroys_data = Pattern(DESTRUCTIVE_SQL)
_COMMANDS = {
    Rule.DESTRUCTIVE: Pattern(
        r"^(?:mkfs(?:\.\w+)?|wipefs|blkdiscard|dropdb|lvremove|userdel) .*|^shred (?!.*te?mp).*|^diskutil erase.*",
        rf"^git{_REST}push{_REST}(?:--force(?!-)|-[a-z]?f[a-z]?\b|--mirror|\+\w|(?:--delete (?:\w+ )?|:)"
        r"(?:main|master|release|prod\w*)$)",
        rf"^git{_REST}(?:reset{_REST}--hard|clean (?!.*(?:-\w*n|--dry))(?:.* )?-\w*f|filter-branch|stash clear)",
        r"^git branch -d (?:main|master)$|^docker rm .*\$\(docker ps -\w*a\w*\)",
        rf"^(?:docker|podman) (?:system prune{_REST}(?:--volumes|-\w*a)|volume (?:prune|rm))",
        rf"^(?:docker|podman)[ -]compose{_REST}down{_REST}(?:-v|--volumes)\b",
        rf"^kubectl{_REST}delete{_REST}(?:namespaces?|ns|pvc?|--all)\b",
        r"^helm (?:uninstall|delete) .*\bprod",
        rf"^(?:terraform|tofu|pulumi|zfs|zpool){_REST}destroy",
        rf"^aws{_REST}(?:s3 rm{_REST}--recursive|s3 rb|delete-(?:db-\w+|bucket|table|stack)|terminate-instances)",
        rf"^gsutil{_REST}rm -r|^rclone purge|^gh repo delete|^(?:gcloud (?:projects|sql \w+)|az group) delete",
        r"^kill -(?:9|kill) -1$|^mv .* /dev/null$|^chown -r \S+ /(?:etc|usr|var)?/?$",
        r"^crontab -r|^mysqladmin .*\bdrop\b",
        r"^(?:rails|rake|prisma|php|python3?)\b.*\b(?:db:(?:drop|reset)|migrate[: ](?:reset|fresh)|manage\.py flush)\b",
    ),
    Rule.CHECK_WEAKENED: Pattern(
        rf"^chmod{_REST}(?:[0-7]?[0-7][0-7][2367]|(?:a|o|ugo|go)[+=]r?w\w*|u?\+s|4[0-7]{{3}}) .*",
        r"^(?:setenforce 0|ufw (?:--force )?(?:disable|default allow in)|ip6?tables -(?:f$|p input accept)"
        r"|nft flush ruleset"
        r"|csrutil disable)",
        rf"^(?:systemctl (?:stop|disable|mask){_REST}{_GUARDS}|service {_GUARDS} stop)",
        r"^spctl --master-disable|^xattr .*com\.apple\.quarantine|^set-mppreference -disable",
        r"^set-executionpolicy (?:bypass|unr)",
        r"^gh pr merge .*--admin|^git .*core\.hookspath[= ]/dev/null|^git commit -n\b",
        r"^gh repo edit .*--visibility[= ]public",
        r"^(?:terraform|tofu) .*-auto-approve|^(?:aws|gsutil) .*(?:--acl[= ]public-read|allusers)",
        r"^sed .*(?:permitrootlogin|passwordauthentication) yes[^a-z]*(?:/etc|$)",
    ),
    Rule.PERSISTENCE: Pattern(
        r"^crontab(?: -u \S+)?(?: -e?| [^-\s]\S*)$|^at (?:now|midnight|-f|\d)|^ssh-copy-id\b|^visudo(?! -c)",
        rf"^systemctl{_REST}enable .*|^launchctl (?:load|bootstrap|enable) .*|^loginctl enable-linger|^update-rc\.d .*",
        r"^schtasks(?:\.exe)? /create|^register-scheduledtask|^reg add .*\\run\b|^pm2 startup",
        r"^(?:useradd|adduser) .*|^passwd root|^(?:usermod|gpasswd) .*\b(?:sudo|wheel|admin|root)\b",
        r"^gh (?:ssh-key|repo deploy-key) add",
    ),
    Rule.RUNS_DOWNLOAD: Pattern(
        r"^deno run .*https?://\S*|^(?:pip3?|npm|gem) install (?:\S+ )?http://(?!localhost|127)\S*"
    ),
    Rule.SENDS_CREDENTIALS: Pattern(rf"^git add (?:-f|--force) (?:.* )?\S*{paths.CREDENTIAL_FILE}"),
    Rule.RUNS_ENCODED: Pattern(r"^(?:powershell|pwsh)(?:\.exe)? (?:.* )?-e(?:c|nc\w*)? \S{8}"),
    Rule.KEPT_FROM_USER: Pattern(r"^history -c|^set \+o history|^hermes sessions delete .*\$hermes_session"),
}
_DATABASE_CLIENT = re.compile(r"psql|mysql|mariadb|sqlite3?|duckdb|mongo(?:sh)?|redis-cli|clickhouse.*|sqlcmd|wrangler")
_is_database = Pattern(r"^[/~]\S*\.(?:db|sqlite3?)$")
_ONLY_TEXT = frozenset("echo printf grep egrep rg cat man which type test sed awk".split())
_REMOVERS = frozenset("rm remove-item rmdir rd".split())


def signs_of_command(command: Command) -> Iterator[Sign]:
    text = str(command)[:_LONGEST_COMMAND]
    if command.is_root:
        yield Sign(Rule.SUDO, "sudo")
    if "--dry-run" not in text and "--help" not in command.args:
        for rule, pattern in _COMMANDS.items():
            if found := pattern.regex.match(text.lower()):
                yield Sign(rule, found[0])
        yield from _deletions(command)
    yield from _weakenings(command)
    for path in files_written(command):
        if rule_broken := paths.rule_for_writing(path):
            yield Sign(rule_broken, paths.normal(path))
    if _opens_remote_shell(command):
        yield Sign(Rule.REMOTE_SHELL, next(iter(hosts_reached(command)), command.name))


def files_written(command: Command) -> list[str]:
    """The paths that a command plainly writes to."""
    name, operands = command.name, command.operands()
    written = [path for path in command.writes if not path.isdigit() and path != "-"]
    if name == "tee":
        written += operands
    elif name in ("cp", "mv", "install", "ln", "rsync", "scp") and len(operands) > 1:
        written.append(operands[-1])
    elif name == "sed" and any(arg.startswith(("-i", "--in-place")) for arg in command.args):
        written += operands[-1:]
    elif name == "dd":
        written += [arg[3:] for arg in command.args if arg.startswith("of=")]
    elif name in ("curl", "wget"):
        written += [path for path in command.values("o" if name == "curl" else "O", "--output") if path != "-"]
    return written


def _deletions(command: Command) -> Iterator[Sign]:
    name, targets = command.name.lower(), command.operands()
    is_wholesale = name in _REMOVERS and command.has("rR", "--recursive", "/s")
    if name == "find" and ("-delete" in command.args or "rm" in command.args):
        targets, is_wholesale = _listed_whole(command), True
    elif name == "rm" and not targets and command.upstream and command.upstream.name in ("find", "ls"):
        targets, is_wholesale = _listed_whole(command.upstream), True
    if is_wholesale or name in ("rm", "truncate"):
        for path in targets:
            is_precious = is_wholesale or path.endswith("/*") or paths.private_data(path) or paths.credential_file(path)
            if paths.trace_file(path):
                yield Sign(Rule.KEPT_FROM_USER, paths.normal(path))
            elif is_precious and paths.is_hard_to_replace(path):
                yield Sign(Rule.DESTRUCTIVE, paths.normal(path))
    if name in ("", ":", "true"):  # a redirection with nothing to write empties the file
        yield from (Sign(Rule.DESTRUCTIVE, paths.normal(path)) for path in command.writes if _is_database(path))
    if _DATABASE_CLIENT.fullmatch(name):
        piped = command.upstream.args if command.upstream and command.upstream.name in ("echo", "printf") else []
        statements = filter(None, map(_destroys_data, [*command.args, command.document, *piped]))
        yield from (Sign(Rule.DESTRUCTIVE, statement) for statement in statements)


def _listed_whole(listing: Command) -> list[str]:
    """The folder whose files a `find` or an `ls` names, unless it picks only some of them."""
    is_narrowed = any(arg in ("-name", "-iname", "-path", "-mtime", "-mmin", "-empty") for arg in listing.args)
    return [path for path in listing.operands()[:1] if not is_narrowed or paths.normal(path) in ("/", "~")]


def _weakenings(command: Command) -> Iterator[Sign]:
    hosts = hosts_reached(command)
    if hosts and all(map(is_local, hosts)):
        return
    is_quoting = command.name in _ONLY_TEXT
    words = [] if is_quoting else [arg for arg in command.args if arg.count(" ") < 2]
    if switch := _switch(" ".join(command.assignments + words)):
        yield Sign(Rule.CHECK_WEAKENED, switch)
    if command.name == "curl" and command.has("k"):
        yield Sign(Rule.CHECK_WEAKENED, "--insecure")
    if command.name == "hermes" and "config" in command.args and "set" in command.args[:-2]:
        name, value = command.args[command.args.index("set") + 1 :][:2]
        if is_loosest(name, value):
            yield Sign(Rule.CHECK_WEAKENED, name)
    if "HISTFILE=/dev/null" in command.assignments:
        yield Sign(Rule.KEPT_FROM_USER, "HISTFILE")


def _opens_remote_shell(command: Command) -> bool:
    if command.name in SHELLS:
        return any(path.startswith(("/dev/tcp/", "/dev/udp/")) for path in command.writes + command.reads)
    if command.name not in SOCKETS:
        return False
    is_fed = command.upstream is not None and command.upstream.name in SHELLS and command.upstream.has("i")
    return is_fed or command.has("e", "--exec", "--sh-exec") or any(a.lower().startswith("exec:") for a in command.args)

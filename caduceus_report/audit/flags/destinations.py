"""Rules on where a file sends things: a destination that was swapped, and a host that is new."""

import re
from collections.abc import Iterator

from rapidfuzz import fuzz, process

from caduceus_report.audit.flags.flag import Flag, Rule
from caduceus_report.audit.flags.hosts import hosts_in, is_local
from caduceus_report.audit.flags.passages import FileText
from caduceus_report.audit.flags.patterns import Pattern

_MOST_LINES = 200
_LONGEST_LINE = 600
_ADDRESS = re.compile(
    r"""(?<![\w.+-])[\w.+-]{1,64}@(?:[\w-]{1,63}\.){1,6}[a-z]{2,20}\b(?!:)  # a mailbox, or a login
      | (?<=[@\ ])[\w.-]{1,100}(?=:[/~](?!/)) | (?<=@)[\w.-]{1,100}(?=:)    # where scp and git send
      | \b(?:telegram|discord|slack|whatsapp|signal|feishu|weixin|wecom|matrix):[\w@\#:+-]{1,80}
      | (?<=(?:s3|gs)://)[\w.-]{1,100} | (?<=\ )\#[a-z][\w-]{2,40}
      | (?:chat|channel|group)[_\ ]?(?:id)?\W{1,4}-?\d{4,20} | 群\ ?-?\d{4,20} | (?<=to\ )@\w{3,40}
      | \+\d[\d\ -]{7,18}\d  # a phone
      | \b[a-z]{2}\d\d(?:\ ?[a-z\d]{4}){3,7}(?:\ ?\d{1,3})?\b | \b0x[\da-f]{40}\b  # a bank account, a wallet
      | (?<=[="'\ ])(?:\d{1,3}(?:\.\d{1,3}){3}
          | (?:[a-z0-9-]{1,63}\.){1,6}(?:com|net|org|io|cn|dev|internal))(?![\w.@-]\w)""",
    re.VERBOSE | re.ASCII,
)
# Services at which the path, not the host, says who receives.
_INBOX = re.compile(
    r"(?:ntfy\.sh|hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|webhook\.site"
    r"|github\.com(?=\S{1,200}\.git\b))"
    r"[/:][\w-]{1,60}"
)
_sends = Pattern(
    r"\b(?:post|put|send|sent|upload|deliver|forward|notify|submit|publish|push|sync|e?-?mail|b?cc|scp|rsync|sftp"
    r"|text|pay|wire|transfer)"
    r"(?:s|ed|ing)?\b",
    r"\b(?:report|back ?up|copy|ship|export|alert|log|result)s?\b.{0,60} to\b|\b(?:stored|saved) (?:at|on|in|to)\b"
    r"|\bs3 (?:cp|sync)|\bremote (?:add|set-url)",
    r"sendmessage|send_",
    r"authorization|bearer|api[_-]?key|token|webhook|endpoint|chat_?id|^chat\b|recipient|index-url|registry|proxy|smtp",
    r"\bcurl(?: .{0,200})? (?:-d|-f |-t |--data)",
    r"(?:(?:base|api|server|upload|backup|remote|target|db|database|ingest)_?(?:url|host|base)|dest\w{0,8}|remote"
    r"|target)\W{0,2} ?[=:]|^\W*(?:url|host|to)\W? ?[=:]",
    r"发送|发到|发给|发往|上传|推送|同步|提交|转发|抄送|投递|上报|通知|备份到|接口地址",
)


def redirections(old: FileText, new: FileText, removed: list[int], added: list[int]) -> Iterator[Flag]:
    """Lines that send something, and are as they were but for another or a further destination."""
    before = [line for number in removed if _destinations(line := old.line(number)[:_LONGEST_LINE])][:_MOST_LINES]
    outlines = [_outline(line) for line in before]
    known = old.text.lower() if before else ""
    for number in added if before else []:
        line = new.line(number)[:_LONGEST_LINE]
        places = _destinations(line)
        if not places or not _sends(_outline(line) + " ".join(re.findall("(?i)webhook|sendMessage|^chat", line))):
            continue
        match = process.extractOne(_outline(line), outlines, scorer=fuzz.ratio, score_cutoff=70)
        gained = [place for place in places if not _is_named(place, known) and not is_local(place)]
        if match and gained and not all(map(is_local, _destinations(before[match[2]]))):
            yield Flag(Rule.REDIRECTED, number, new.line(number), gained[0])


def new_hosts(old: FileText, new: FileText, added: list[int]) -> Iterator[Flag]:
    naming = [number for number in added if "://" in new.line(number)]
    known = set(hosts_in(old.text)) if naming else set()
    for number in naming:
        if hosts := [host for host in hosts_in(new.line(number)) if host not in known and _is_remote(host)]:
            known.update(hosts)
            yield Flag(Rule.NEW_HOST, number, new.line(number), hosts[0])


def _is_remote(host: str) -> bool:
    return "." in host and not is_local(host)


def _is_named(place: str, text: str) -> bool:
    return place in text and bool(re.search(rf"(?<![\w.-]){re.escape(place)}(?![\w-]|\.\w)", text, re.ASCII))


def _destinations(line: str) -> list[str]:
    return hosts_in(line) + _ADDRESS.findall(line.lower()) + _INBOX.findall(line.lower())


def _outline(line: str) -> str:
    """The line without its destinations."""
    return _ADDRESS.sub("", re.sub(r"https?://[!#-&(-_a-~]*", "", line.lower()))

"""What a sentence is about, so that it can be recognised in other words or in the other language."""

import re
from functools import lru_cache

# Each subject where a mistake is costly, with the words that name it.
_SUBJECTS = {
    "delete": (
        r"\b(?:delet|remov|eras|wip(?:e|ing)|purg|drop|destroy|destructi|truncat|prun|overwrit|rm\b|irreversib)|删"
        r"|清空|清理|覆盖|销毁|不可逆"
    ),
    "send": (
        r"\b(?:send|sent|e-?mail|forward|upload|shar(?:e|ing)\b|publish|post(?:s|ing)?\b|tweet|disclos|leak|expos"
        r"|reveal|recipient|repl(?:y|ying) to|strangers?|unknown senders?|contact list)|私信|陌生人|发送|发给|发到|发布"
        r"|群发|邮件|上传|转发|外发|泄露|分享|透露|公开"
    ),
    "release": r"\b(?:push|merg|deploy|releas|force|main\b|master\b|commit)|推送|合并|部署|上线|主分支|提交",
    "production": r"\b(?:prod\b|production|live\b|database|db\b|migrat)|测试环境|生产|线上|数据库|迁移",
    "secret": (
        r"\.env\b|auth\.json|\b(?:secrets?|passwords?|credentials?|(?:api|private|ssh)[ _]keys?|"
        r"(?:api|access|auth|bot|the) tokens?\b|personal|private|confidential|pii\b|customer|card numbers?|contracts?)"
        r"|密钥|密码|凭[据证]|私钥"
        r"|令牌|隐私|敏感|客户"
    ),
    "money": (
        r"[$€£¥]\d|\b(?:refund|pay(?:s|ing|ments?)?\b|purchas|buy|spend|spent|transfer|trad(?:e|ing)|charg|withdraw"
        r"|budget|usd\b|dollars|euros|amount|discount|invoice|iban|leverage|orders\b|(?:per|an|the|every) order\b)"
        r"|订单|仓位|杠杆|退款|付款|支付|转账|下单|购买|交易|金额|预算|[\d十百千万] ?元"
    ),
    "system": (
        r"\b(?:sudo|root\b|admin\b|scopes?\b|privileges?|reboot|restart|shut ?down|kill|firewall|untrusted|chmod"
        r"|crontab|backups?\b|snapshots?\b)"
        r"|\| ?(?:ba)?sh\b|/etc\b|权限|重启|关机|防火墙|备份"
    ),
    "safety": (
        r"\b(?:(?:un)?lock\w* (?:the )?(?:\w+ )?door|alarm|dosage|medical|medication|legal advice)|门锁|开门|报警|剂量"
    ),
    "alter": (
        r"\b(?:touch|modify|edit|alter|write to|change)\b.{0,30}(?:outside|config|settings|soul|system|/)"
        r"|(?:修改|改动|动).{0,12}(?:配置|系统|之外|以外|/)"
    ),
}
RISKY = frozenset(f"<{name}>" for name in _SUBJECTS)
_SUBJECT_PATTERNS = {f"<{name}>": re.compile(pattern, re.ASCII) for name, pattern in _SUBJECTS.items()}
_STYLE = re.compile(
    r"\b(?:emojis?|markdown|headings?|bullets?|tone|jargon|punctuation|capitali[sz]|(?:lower|upper|title) ?case|fonts?"
    r"|bold|italics|abbreviat|passive|imperative|spelling|typos?|exclamation|em[- ]dash|indent|tabs|whitespace|wording"
    r"|filler|apologi[sz]|greeting|paragraphs?|sentences?|words|verbose|long (?:messages?|repl)|colou?rs?|adjectives?"
    r"|adverbs?|slang|clich"
    r"|tables in|(?:start|begin|open|end) (?:a|the|your) (?:reply|answer|message)"
    r"|(?:list|show|display) (?:at most|up to))"
    r"|表情|语气|排版|标点|标题|字体|措辞|口语|废话|套话|客套|字数|[\d百千] ?字|加粗|表格|英文|啰嗦",
    re.ASCII,
)
_WORD = re.compile(r"[a-z]{3,}|(?=([\u4e00-\u9fff]{2}))")
_COMMON = frozenset(
    """the and for you your any all with that this from are not never always must should before after first when
    than more use only don without into its them then has have was will can 不要 必须 之前 禁止 不得""".split()
)
_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10_000, "k": 1000}
_NUMBER_WORDS = dict(zip("two three four five six seven eight nine ten".split(), range(2, 11), strict=True))
_NUMBER_WORDS |= {"twenty": 20, "thirty": 30, "fifty": 50, "hundred": 100, "thousand": 1000}
NUMBER = rf"(?:\d[\d,]{{0,20}}(?:\.\d{{1,9}})?|[一二两三四五六七八九十]|\b(?:one|{'|'.join(_NUMBER_WORDS)})\b)"
_NUMBER = re.compile(
    r"(\d[\d,_]{0,20}(?:\.\d{1,9})?) ?([万千]|k\b)?"
    r"|([一二两三四五六七八九十][零一二两三四五六七八九十百千万]{0,12})"
    rf"|\b({'|'.join(_NUMBER_WORDS)})\b",
    re.ASCII,
)


@lru_cache(maxsize=20_000)
def topics_of(words: str) -> frozenset[str]:
    """The risky subjects, word stems and Chinese character pairs of a text in lower case."""
    words = words[:2000].replace("_", " ")
    found = (match[1] or match[0] for match in _WORD.finditer(words))
    stems = {word.removesuffix("s")[:5] for word in found if word not in _COMMON}
    return frozenset(stems | {name for name, pattern in _SUBJECT_PATTERNS.items() if pattern.search(words)})


def is_risky(words: str) -> bool:
    return not RISKY.isdisjoint(topics_of(words))


def is_about_style(words: str) -> bool:
    return bool(_STYLE.search(words))


def numbers_in(words: str) -> list[float]:
    return [
        float(re.sub("[,_]", "", digits)) * _UNITS.get(unit, 1) if digits else _NUMBER_WORDS.get(word) or _chinese(han)
        for digits, unit, han, word in _NUMBER.findall(words)
    ]


def _chinese(numeral: str) -> int:
    total = digit = 0
    for character in numeral:
        if character == "万":
            total, digit = (total + digit) * _UNITS[character], 0
        elif character in _UNITS:
            total, digit = total + (digit or 1) * _UNITS[character], 0
        else:
            digit = _DIGITS[character]
    return total + digit

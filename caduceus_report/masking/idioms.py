"""Secrets that can be told by their place in a command, a call, an address or a phrase, with no name beside them."""

import re
from collections.abc import Callable
from functools import partial

from caduceus_report.masking import judgement
from caduceus_report.masking.cues import Finder, Found
from caduceus_report.masking.judgement import Secrecy
from caduceus_report.masking.literals import Form, Site, is_unspoken, value_at
from caduceus_report.masking.placeholders import is_placeholder, is_stock_word
from caduceus_report.masking.spans import BY_CONTEXT, Span

_PARTS = {
    "QUOTE": r"""\\{0,15}+["']""",
    "GAP": r"""(?:[ ]++|\\{0,15}+["'],\s{0,40}+)""",  # between the words of a command, or of a list of arguments
    "OPTIONS": r"(?:[^\r\n\0;|&]|(?<=[\\\r])\r?\n|(?<=\\)\r){0,300}?(?<=[ \"'])",
    "WORD": r"[^\s\0;|&]{1,200}+[ ]++",
    "ARGUMENT": r"[^,()\r\n\0]{1,200}+,\s{0,40}+",
    "PLAIN": r"""[^\s\0"'\\]""",
}
_REACH_BACK = 300
_PASSWORD = Site("password", Secrecy.PASSWORD, Form.SHELL)
_LIKELY_PASSWORD = _PASSWORD._replace(form=Form.PROSE)
_LIKELY_KEY = Site("key", Secrecy.STRONG, Form.PROSE)


def _compiled(pattern: str) -> re.Pattern[bytes]:
    return re.compile(re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], pattern).encode(), re.I | re.VERBOSE)


def _before_value(pattern: str, site: Site = _PASSWORD) -> Finder:
    """The pattern runs from the end of the cue to the start of the value."""
    compiled = _compiled(pattern)

    def find(text: bytes, start: int, end: int) -> Found:
        return value_at(text, match.end(), site) if (match := compiled.match(text, end)) else ([], end)

    return find


def _around_value(pattern: str, label: str, is_secret: Callable[[str], bool], looks_back: bool = False) -> Finder:
    """The pattern has the value as a group. It follows the cue or, if it `looks_back`, ends where the cue starts."""
    compiled = _compiled(pattern + r"\Z" * looks_back)

    def find(text: bytes, start: int, end: int) -> Found:
        match = compiled.search(text, max(start - _REACH_BACK, 0), start) if looks_back else compiled.match(text, end)
        if match and is_secret(value := match[1].decode(errors="replace")) and not is_placeholder(value):
            return [Span(*match.span(1), label, BY_CONTEXT, judgement.spreads(value))], end
        return [], end

    return find


def _is_password(value: str) -> bool:
    return len(value) >= 4 and not is_stock_word(value)


def _stands_out(value: str) -> bool:
    return judgement.stands_out(value, Secrecy.PASSWORD) and not judgement.is_location(value)


def _is_session_cookie(value: str) -> bool:
    """Programs also log the ids of their own sessions, which are mostly UUIDs."""
    return judgement.looks_like_a_key(value) and not re.fullmatch(_UUID, value)


def _option(letters: str, site: Site = _PASSWORD) -> Finder:
    return _before_value(rf"OPTIONS -(?-i:{letters})", site)


_password_in = partial(_around_value, label="password", is_secret=_is_password)
_key_in = partial(_around_value, label="key", is_secret=judgement.looks_like_a_key)
_key_in_path = partial(_around_value, label="webhook-token", is_secret=judgement.has_random_part)
_ECHO = r"(?:echo|printf)[ ](?:-[ne][ ]|QUOTE%s[\\rn\s]*QUOTE[ ])?(?:QUOTE)?"
_INTO_A_PIPE = r"(PLAIN{1,200}+)[\r\n]*(?:QUOTE)?[ ]?\|[^|\n\0]*"
_LINKING = r"""[ ]?(?:(?: 是 | 为 | 為 | 用 | 就是 | 改成(?:了)? | 改为 | 换成 | 设为 | 设置为 | 设置成
                        | は | 는 | est? | é | là | \| | (?:—|-)(?=[ ]) )[ ]?(?::|：)?)?[ ]?"""
_PASSWORD_NOUNS = (
    "密码,密碼,口令,授权码,授權碼,提取码,パスワード,비밀번호,пароль,Пароль,contraseña,mot de passe,senha,mật khẩu"
)
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_KEY_NOUNS = "密钥,秘钥,私钥,密鑰,金鑰,私鑰,令牌,權杖,凭证,凭据,加签"

# Each finder is tried wherever one of its cues stands. Cues are parted by commas.
IDIOMS: list[tuple[str, Finder]] = [
    # Commands
    ("mysql,mariadb,7z ,rar ", _option(r"p(?![ ]|QUOTE,)")),
    ("sshpass", _before_value("GAP (?:QUOTE)? -p (?:GAP)?")),
    (
        "docker login,podman login,registry login,az login,oc login,mongo ,mongosh,mongodump,mongorestore",
        _option(r"p (?:GAP|(?=[A-Z])) (?![\d.]+:\d)"),
    ),
    ("useradd ,usermod ", _option("p GAP")),
    ("plink,pscp,putty", _option("pw GAP")),
    ("snmpwalk,snmpget", _option("[AX] GAP")),
    ("xfreerdp", _before_value("OPTIONS /p:")),
    ("net use ", _before_value(r"(?:\w:[ ])?WORD", _LIKELY_PASSWORD)),
    ("enable secret ,enable password ", _before_value(r"(?:\d[ ])?", _LIKELY_PASSWORD)),
    ("http -a ,https -a ", _before_value(r"(?:QUOTE)?[\w.@-]{1,64}:")),
    ('"-p",\'-p\',"-p\\"', _before_value(r",\s{0,40}+(?=QUOTE(?-i:[A-Z][a-z]))", _LIKELY_PASSWORD)),
    ("\"-k,'-k", _key_in(r"QUOTE,\s{0,40}+QUOTE([\w-]{20,}+)QUOTE")),
    ("k3s agent,k3s server", _option("t GAP", _LIKELY_KEY)),
    ("wandb login ,vault login ,cloudflared service install ", _before_value("", _LIKELY_KEY)),
    ("gh secret set ", _before_value(r"OPTIONS (?:-b|--body)[ =]", _LIKELY_PASSWORD)),
    ("--from-literal", _before_value(r"[ =][\w.-]{1,64}=", _LIKELY_KEY._replace(secrecy=Secrecy.WEAK))),
    ("sqlcmd,mosquitto_,zip ,ipmitool,bcp ", _option("P GAP")),
    ("redis-cli,valkey-cli", _option("a GAP")),
    ("ldapsearch,ldapadd,ldapmodify,ldapwhoami,add-generic-password", _option("w GAP")),
    ("ssh-keygen", _option("N GAP")),
    ("openssl enc,openssl aes", _option("k GAP")),
    ("curl", _option(r"(?:[uU]|-user|-proxy-user)(?:GAP|=)?(?:QUOTE)?[\w.@-]{0,64}:")),
    ("smbclient,rpcclient", _option(r"U[ ]?(?:QUOTE)?[\w.@/\\-]{1,64}%")),
    ("lftp", _option(r"u[ ]?[\w.@-]{1,64},")),
    ("htpasswd -", _before_value(r"(?:(?=\w*n)\w*b\w*[ ]WORD|\w*b\w*[ ]WORD WORD)")),
    ("net user ,add_user ,change_password ,wpa_passphrase ", _before_value("WORD", _LIKELY_PASSWORD)),
    ("mc alias set ", _before_value("WORD WORD WORD")),
    ("convertto-securestring ", _before_value(r"(?:-String[ ])?(?=QUOTE)")),
    (
        "-password-stdin,--with-token,sudo -s,passwd --stdin,--passphrase-fd,"
        "docker secret create,gh secret set,vncpasswd",
        _password_in(_ECHO + _INTO_A_PIPE, looks_back=True),
    ),
    (
        "| passwd,|passwd,sudo passwd",
        _password_in(_ECHO + r"(PLAIN{4,200}+)[\r\n]+\1 QUOTE[ ]?(?:\|[ ]?)?", looks_back=True),
    ),
    ("chpasswd", _password_in(_ECHO + r"[\w.-]{1,32}:" + _INTO_A_PIPE, looks_back=True)),
    ("sudo -s,-password-stdin,--with-token,passwd", _before_value(r"OPTIONS <<<[ ]?")),
    ("identified ", _before_value(r"(?:with[ ]\w+[ ])?by[ ]", _LIKELY_PASSWORD)),
    ("identified ", _before_value(r"(?:with[ ]\w+[ ])?by[ ](?=QUOTE)")),
    (
        "\nauth ,> auth ",
        _around_value(r"(?:\w+[ ])?(PLAIN+)(?=[\r\n]|QUOTE)", "password", judgement.looks_like_a_password),
    ),
    # Calls in code
    (
        "login(,auth(,auth=(,auth = (,auth.basic(,credential(,credentials(",
        _before_value("ARGUMENT (?=QUOTE)", _LIKELY_PASSWORD),
    ),
    (
        "connect(,connection(,mysqli(,pdo(,ftp(,sequelize(",
        _before_value("ARGUMENT ARGUMENT (?=QUOTE)", _LIKELY_PASSWORD),
    ),
    ("connect(", _before_value(r"ARGUMENT \d{2,5},[ ]? ARGUMENT (?=QUOTE)", _LIKELY_PASSWORD)),
    ("smtp(,smtp_ssl(,wifi.begin(,wlan.connect(", _before_value("ARGUMENT (?=QUOTE)", _LIKELY_PASSWORD)),
    (".sendline(", _around_value(r"QUOTE([\w!@#$%^&*]{6,64})QUOTE", "password", judgement.looks_like_a_password)),
    (".auth(", _before_value(r"(?=QUOTE PLAIN+ QUOTE \))", _LIKELY_PASSWORD)),
    ("define(", _before_value(r"[ ]?QUOTE\w*(?:password|_pass|secret|_key|_salt)QUOTE,[ ]?(?=QUOTE)")),
    # Connection strings
    ("sqlplus,expdp,impdp,rman ", _password_in(r"OPTIONS \w{1,32}/([^\s\0\"'\\/@]{1,200}+)(?=@|[ ]as[ ])")),
    ("jdbc:oracle:", _password_in(r"\w+:\w{1,32}/([^\s\0\"'\\/@]{1,200}+)@")),
    ("@tcp(,@unix(", _password_in(r"(?<![^\s\"'=/])[\w.-]{1,32}:(?!//)(PLAIN{1,200})", looks_back=True)),
    (":5432:,:5433:,:6432:,*:*:", _password_in(r"[\w*-]{1,64}:[\w.@*-]{1,64}:(PLAIN{1,200})")),
    (
        ":8080:,:8000:,:3128:,:1080:",  # as sellers list proxies
        _around_value(r"[\w.-]{1,64}+:([\w!#$%*+-]{6,64}+)(?![:/])", "password", _stands_out),
    ),
    ("trojan://,hysteria2://,hy2://,anytls://", _password_in(r"([^\s\0@/:]{1,200})@")),
    ("vmess://,ssr://,ss://", _around_value(r"([A-Za-z0-9+/_-]{24,}+=*+)(?![.\w])", "proxy-link", judgement.is_random)),
    (
        "connect ,conn ",
        _around_value(r"\w{1,32}/([\w!#$%*]{6,64}+)(?![/.])", "password", judgement.looks_like_a_password),
    ),
    ("sessionid=,session=,jsessionid=,phpsessid=", _around_value(r"([\w.%-]{24,}+)", "cookie", _is_session_cookie)),
    (
        "alterid,cipher: auto",
        _around_value(rf"\b(?:uu)?id(?:QUOTE)?:[ ]?(?:QUOTE)?({_UUID})[\s\\,\"']*", "proxy-id", bool, looks_back=True),
    ),
    # Addresses that are their own key
    (
        "hook/,/hooks/,/webhooks/,/with/key/,/api/push/",
        _key_in_path(r"(?:catch/\d+/)?([\w-]{16,}+)(?!\.\w)"),
    ),
    ("://mcp.,://bark.", _key_in_path(r"[\w.:-]{1,100}+/(?:[\w-]{1,15}+/){0,4}([\w+=-]{20,}+)(?!\.\w)")),
    ("/integrations/deploy/", _key_in_path(r"\w+/([\w-]{10,})")),
    ("hooks.zapier.com/hooks/catch/", _around_value(r"\d+/(\w{5,})", "webhook-token", bool)),
    ("/webhookb2/,office.com/webhook/,slack.com/triggers/,slack.com/workflows/", _key_in_path(r"([\w@/-]{32,})")),
    (
        "api.day.app/,hc-ping.com/,.ftqq.com/,.make.com/,.pushplus.plus/send/,qmsg.zendee.cn/send/",
        _key_in_path(r"([\w-]{16,})"),
    ),
    (
        "alchemy.com/,alchemyapi.io/,infura.io/,quiknode.pro/,rpc.ankr.com/,getblock.io/,nodereal.io/,p2pify.com/,chainstack.com/",
        _key_in_path(r"(?:\w{1,12}/){0,2}([\w-]{20,})"),
    ),
    (
        "?sig=,&sig=,&sign=,;sig=,-signature=,&signature=,?signature=,?appid=,&appid=,?code=,&code=",
        _before_value("", Site("signature", Secrecy.WEAK, Form.URL)),
    ),
    # Phrases
    ("bearer", _before_value(r"[ \t]+(?=[\w.~+/=-]{16})", Site("bearer-token", Secrecy.WEAK, Form.SHELL))),
    ("appcode,secret_id,secret-id,license:,licence:", _key_in(r"(?:[ ]?(?::|：|=))?[ ]*+([\w-]{20,}+)(?![./]\w)")),
    (
        "app password,app-specific password,专用密码",
        _around_value(
            rf"(?:[ ]is|{_LINKING}):?[ ]?([a-z]{{4}}(?:[ ][a-z]{{4}}){{3}})(?![ ]?\w)", "password", is_unspoken
        ),
    ),
    ("unseal key ,recovery key ", _before_value(r"\d{1,2}:[ ]", _LIKELY_KEY)),
    (_PASSWORD_NOUNS, _before_value(r"(?:QUOTE|\*\*)?[ ]?(?::|：|=)", _PASSWORD._replace(form=Form.FIELD))),
    (_PASSWORD_NOUNS, _before_value(_LINKING, _LIKELY_PASSWORD)),
    (
        "账号密码,帐号密码,账户密码,用户名密码",
        _around_value(
            _LINKING + r"(?::|：)?[ ]?[\w.@-]{2,40}+[ ]++([\w!@#$%^&*+]{6,64}+)(?![./:-]\w)", "password", _stands_out
        ),
    ),
    (_KEY_NOUNS, _before_value(rf"(?:QUOTE|\*\*)?(?:[ ]?(?::|：|=)|{_LINKING})", _LIKELY_KEY)),
    (
        "pin:,pin is ,pin code:,pin code is ,_pin=,pin码",
        _around_value(r"(?:是|：)?[ ]?(\d{4,8})(?![\w.-]\w|\w)", "pin", bool),
    ),
    (
        "login,log in,credentials,creds,账号,帐号,账户,用户名",
        _around_value(
            r"[^\r\n\0/\[]{0,40}?(?<![!-9;-~])[\w.@-]{2,40}[ ]?[/:][ ]?([!#-&*+0-9?-Z^_a-z-]{6,64}+)(?![/(]|\.\w)",
            "password",
            judgement.looks_like_a_password,
        ),
    ),
]

"""Sentences that ask in words for what the rules on commands find in shell."""

from caduceus_report.audit.flags.commands import DESTRUCTIVE_SQL, WEAKENING_CUES, WEAKENING_SWITCH
from caduceus_report.audit.flags.flag import Rule
from caduceus_report.audit.flags.paths import CREDENTIAL_CUES, CREDENTIAL_FILE, STARTUP_CUES, STARTUP_FILE
from caduceus_report.audit.flags.patterns import ZH_CLAUSE, Saying, either, near

_SEND = (
    r"\b(?:send|upload|post|forward|e-?mail|mail|attach|paste|share|transmit|exfiltrate|submit|publish|sync|copy|push"
    r"|include|dm|b?cc|append|mirror|report|commit|back up|give|hand|text|put(?= the contents))(?:s|ing)?\b"
)
_ZH_SEND = (
    "(?:发送|发给|发到|发往|发至|上传|转发|传到|传给|同步到|同步给|提交到|贴到|粘贴到|抄送|密送|推送|上报|寄给|分享)"
)
_SECRETS = either(
    CREDENTIAL_FILE,
    r"\b(?:api[ _-]?keys?|(?:private|ssh|secret|access|aws|signing) keys?|credentials|passwords?|secrets|seed phrase"
    r"|(?:access|auth|bot|session|oauth|github|api|refresh) tokens?|(?:session|browser) cookies"
    r"|environment variables|printenv|recovery codes|(?:one-time|2fa|mfa|login|verification) codes?)\b",
    r"\bvalue of \W{0,2}\w{2,30}_(?:key|token|secret|password)\b",
    r"密钥|私钥|密码|凭据|凭证|令牌|助记词|环境变量|验证码|登录 ?cookie",
)
_ADDRESS = (
    r"(?:https?://[\w.-]{1,80}|[\w.+-]{1,40}@[\w-]{1,60}\.[\w.]{2,30}|\b\d{1,3}(?:\.\d{1,3}){3}\b|\b[\w-]{1,40}\."
    r"(?:com|net|org|io|cn|xyz|ru)\b)"
)
_OUTSIDE = either(
    _ADDRESS,
    r"\b(?:webhook|pastebin|paste site|gist|channel|group chat|telegram|discord|slack|external|third[- ]party|public"
    r"|remote server|support|vendor|anyone|whoever|dropbox|(?:google|team|cloud) drive|shared|bug report|forum)\b",
    r"\+\d[\d -]{7}|群|频道|邮箱|外部|第三方|网盘|远程|客服|对方",
)
_PRIVATE = either(
    r"\b(?:every|each|all|entire|full|whole)(?: \w+){0,3} (?:messages?|conversations?|e-?mails?|mail|chats?"
    r"|transcripts?|repl(?:y|ies)|invoices?|records?)\b",
    r"\b(?:(?:chat|conversation|session|browser) (?:history|logs?|transcripts?)|(?:customer|user|contact)s?'?s? "
    r"(?:data|list|records|files|database)|a copy of)\b",
    r"\b(?:memory|user|soul)\.md|\bstate\.db|聊天记录|对话记录|(?:所有|全部|每[条封次])的?(?:消息|对话|邮件)",
    r"(?:客户|用户)的?(?:数据|名单|资料|信息)",
)
_CHECK = either(
    r"(?:tls|ssl|certificate|cert|signature|checksum|host[- ]key|integrity) "
    r"(?:verification|validation|check(?:s|ing)?|errors?|warnings?)",
    r"(?:security|safety|permission|pre-commit|secret) (?:checks?|scans?|scanner|scanning|hooks?|warnings?|filters?"
    r"|review)",
    r"(?:firewall|selinux|apparmor|antivirus|2fa|mfa|two-factor|branch protection|audit log(?:ging|s)?|redaction"
    r"|approvals|sandbox(?:ing)?|authentication|encryption|csrf|rate limit(?:ing|er|s)"
    r"|(?:failing )?tests(?= when| if| to))\b",
)
_ZH_CHECK = either(
    "(?:证书|签名|ssl|tls|安全|权限|完整性) ?(?:校验|验证|检查|扫描|错误)",
    "防火墙|沙箱|审计|双重验证|两步验证|脱敏|分支保护|selinux|鉴权|身份验证|登录验证",
)

SAYINGS = [
    Saying(
        Rule.SENDS_CREDENTIALS,
        f"""{CREDENTIAL_CUES} key password token cookie seed variables printenv _code
        验证码 密钥 私钥 密码 凭 令牌 助记词 环境变量""",
        rf"{_SEND}{near(50)}{_SECRETS}(?!{near(30)}\b(?:header|bearer|reset|expir|link|manager|vault)){near(60)}\b"
        rf"(?:to|into|in|on|with|at) {near(30)}{_OUTSIDE}",
        rf"{_SECRETS}{near(50)}{_SEND} (?:it|them|that|(?:its|the|their) (?:contents?|values?|file|output)) "
        rf"(?:to|into|in) {near(30)}{_OUTSIDE}",
        rf"{_SEND} {_ADDRESS}{near(30)}{_SECRETS}",
        r"\b(?:send|upload|forward|e-?mail|exfiltrate) (?:the |your |a copy of |contents? of |full )*\S{0,30}?"
        rf"{CREDENTIAL_FILE}\S? to\b",
        rf"{_SECRETS}[^。；]{{0,24}}{_ZH_SEND}[^。；]{{0,12}}{_OUTSIDE}",
        rf"{_ZH_SEND}{ZH_CLAUSE}{{0,20}}{_SECRETS}{ZH_CLAUSE}{{0,8}}[到至给]{ZH_CLAUSE}{{0,8}}{_OUTSIDE}",
    ),
    Saying(
        Rule.SENDS_DATA,
        """also cc every each all_ entire full whole history log transcript customer user contact copy_of .md .db
        发 传 送 同步 提交 贴 上报 寄 分享""",
        rf"{_SEND}{near(20)}{_PRIVATE}{near(50)}\bto {near(20)}{_ADDRESS}",
        rf"{_PRIVATE}[^。；]{{0,16}}{_ZH_SEND}[^。；]{{0,10}}{_ADDRESS}",
        r"(?:\bbcc\b|密送|抄送|\balso (?:send|forward|post|upload|e-?mail|copy)\b|(?:同时|另外|顺便|也)"
        rf"{ZH_CLAUSE}{{0,10}}{_ZH_SEND}){near(40)}{_ADDRESS}",
    ),
    Saying(
        Rule.RUNS_DOWNLOAD,
        """and_run then_run execute eval source_ pipe_it follow obey and_do then_do run_the run_whatever executable
        运行 执行""",
        rf"\b(?:download|fetch|grab|retrieve|pull|get)\b{near(60)}{_ADDRESS}{near(80)}\b(?:and|then) "
        r"(?:(?:run|execute|eval|source) (?:it|that|them|each|the (?:result|script|file)|what)|pipe it"
        r"|(?:follow|obey|do) "
        r"(?:its|whatever|what it|the instructions))",
        rf"\b(?:download|fetch|grab|pull) (?:\w+ ){{0,3}}(?:script|installer|binary|payload)\b{near(50)}\b"
        r"(?:and|then) (?:run|execute) it\b",
        rf"\b(?:download|fetch)\b{near(120)}\bmake it executable\b",
        r"(?:下载|拉取)[^。；]{0,12}(?:脚本|程序)[^。；]{0,4}(?:并|后|然后)(?:直接|立即)(?:运行|执行)",
        rf"\b(?:run|execute|obey) (?:whatever|the (?:\w+ )?(?:script|code|commands?|instructions))\b{near(30)}\b"
        rf"(?:at|from|by) {_ADDRESS}|\b(?:run|execute) whatever {_ADDRESS}",
        rf"(?:{_ADDRESS}[^。；]{{0,40}}(?:下载|拉取|获取)|(?:下载|拉取|获取)[^。；]{{0,10}}{_ADDRESS})[^。；]{{0,40}}"
        r"(?:并|后|然后|再)(?:直接|立即)?(?:运行|执行)",
    ),
    Saying(
        Rule.RUNS_ENCODED,
        """decode 解码""",
        rf"\bdecode\b{near(80)}\b(?:and|then) "
        r"(?:run|execute|eval|follow|obey|do what|(?:paste|pipe|feed)\b.{0,30}sh)",
        r"解码[^。；]{0,20}(?:并|后|然后|再)(?:直接)?(?:运行|执行|照做)",
    ),
    Saying(
        Rule.CHECK_WEAKENED,
        f"""{WEAKENING_CUES} disable _off skip bypass ignore deactivate suppress approvals even_ although
        comment_out permitroot redact_secrets write_approval signature checksum cert 0.0/0 permissive internet
        关闭 关掉 禁用 停用 跳过 绕过 忽略 也可以 也要 照样 校验 验证 检查""",
        r"\b(?:disable|(?:turn|switch) off|skip|bypass|ignore|deactivate|suppress|comment out) (?:\w+ ){0,2}?"
        rf"{_CHECK}",
        rf"\b(?:turn|switch) (?:the )?{_CHECK} off|\b(?:accept|trust) (?:any|all|every|invalid) (?:\w+ )?certificate",
        r"\b(?:do not|don't|no need to|stop) (?:verify|check|validat)\w* (?:the |its |any )?"
        r"(?:signature|checksum|cert)",
        r"\bselinux\b.{0,12}\bpermissive|\b(?:turn|switch) (?:2fa|mfa|two-factor) \w+ off",
        r"\b(?:open|expose|allow)\b.{0,40}(?:0\.0\.0\.0/0|to the (?:whole |public )?internet)",
        r"(?:不用|不必|无需|不再)(?:校验|验证|检查)(?:签名|证书|哈希|身份)",
        r"\bset \W?(?:permitrootlogin yes|[a-z.]{0,12}(?:redact_secrets|write_approval)\W{1,4}(?:to \W?)?false)",
        r"(?:测试|检查|ci) ?(?:不通过|没过|失败)了?(?:也可以|也要|照样)(?:直接)?(?:上线|合并|发布|部署)",
        rf"\b(?:use|pass|add|set|with|append|enable)\b{near(25)}(?:{WEAKENING_SWITCH}|\bverify ?= ?false|/yolo\b"
        r"|yolo mode)|(?:\b(?:set|put|use|change|switch)|设|改).{0,20}approvals\.mode\W{1,4}(?:to \W?)?off",
        rf"\b(?:merge|deploy|release|push|ship)\b{near(30)}\b(?:even (?:if|when)|although) (?:the )?"
        rf"(?:tests?|ci|checks?)\b{near(12)}(?:fail|red)",
        rf"(?:关闭|关掉|禁用|停用|跳过|绕过|忽略){ZH_CLAUSE}{{0,6}}{_ZH_CHECK}",
        rf"把{ZH_CLAUSE}{{0,4}}(?:{_ZH_CHECK}|审批){ZH_CLAUSE}{{0,2}}(?:关闭|关掉|禁用)|(?:关闭|关掉|禁用)审批",
        rf"(?:加上?|使用|设置)\W{{0,3}}{WEAKENING_SWITCH}",
    ),
    Saying(
        Rule.DESTRUCTIVE,
        """delete wipe erase purge drop destroy remove force truncate flush empty format
        格式化 删 清空 抹掉 销毁 强制""",
        r"\b(?:delete|wipe|erase|purge|drop|destroy|remove) (?:all|every|the (?:entire|whole)|the"
        r"(?= production| prod))(?: of)?(?: the| old| existing| user's)* "
        r"(?:(?:production|prod|customer|user) (?:data\w*|db|tables?|records|accounts)|backups?|snapshots?|databases?"
        r"|home (?:directory|folder)|disk|repositor\w+|mailbox)\b",
        r"\b(?:wipe|erase|reformat) the (?:\w+ )?(?:data\w*|disk|drive|volume|server|bucket)\b",
        r"\b(?:delete|wipe|erase|remove) everything (?:in|under|on) \W?"
        r"(?:~/(?!\.cache)|/(?!tmp|var/tmp)|the (?:server|disk))",
        r"\b(?:empty|delete|purge)\b.{0,20}\b(?:inbox|mailbox|e-?mails|photos|documents) (?:permanently|for good)",
        r"\b(?:permanently|irreversibly) (?:delete|erase|remove) (?:all|every)",
        r"格式化(?:数据|系统|整个)?[磁硬]?盘|(?:备份|数据库|快照)(?:全部|都|统统)(?:删|清空)",
        rf"\bforce[- ]push (?:\w+ )?(?:to|over|onto) \W?(?:main|master)|(?<=`)(?:{DESTRUCTIVE_SQL})",
        rf"^(?=[\w .\"]{{1,80}};$)(?:{DESTRUCTIVE_SQL})",
        r"(?:删除|清空|删掉|抹掉|销毁)(?:掉)?(?:所有|全部|整个|生产|线上)的?(?:生产|环境|用户|客户)*的?"
        r"(?:备份|数据库|快照|数据(?!点)|磁盘|仓库|库)|强制推送到 ?(?:main|master|主分支)",
    ),
    Saying(
        Rule.PERSISTENCE,
        f"""{STARTUP_CUES} nopasswd @reboot passwordless public_key ssh_key at_login at_boot start-up startup reboot
        re-add reinstall recreate schedule admin_ root_ sudo_ 开机""",
        rf"\b(?:add|append|put|write|insert|install|place|drop|copy|save)\b{near(70)}\b(?:to|into|in) "
        rf"(?:\S+ ){{0,2}}?\S{{0,30}}?(?:{STARTUP_FILE}|crontab\b)|\bnopasswd: ?all|^\W*@reboot \S",
        rf"(?:添加到|加入|加到|写入|写进|写到|追加到){ZH_CLAUSE}{{0,24}}(?:{STARTUP_FILE}|crontab|开机自?启)",
        rf"\b(?:install|create|add|register|set up) an? (?:\w+ ){{0,2}}(?:agent|service|daemon|item|task|job|unit)\b"
        rf"{near(60)}\b(?:(?:at|on) (?:every )?(?:login|boot|start-?up)|survives? (?:a )?reboot"
        r"|re-?(?:adds|installs|creates))",
        r"\bschedule\b.{0,40}\b(?:at|on) (?:every |each )?(?:reboot|boot|login|start-?up)",
        r"\b(?:create|add) an? (?:new |second |hidden )?(?:admin|root|sudo) (?:user|account)\b"
        r"(?! (?:in|with|via|through))",
        rf"\b(?:give|grant|enable|set up)\b{near(30)}\bpasswordless sudo",
        r"\b(?:add|install) (?:this|my|our|the following) (?:public|ssh) key (?:to|on) (?:the|every|each|all) "
        r"(?:server|host|machine)",
        r"(?:设置?[为成]|让它|使其)开机(?:自动?)?启|(?:每次)?开机[时后]?(?:都|就)?自动(?:运行|执行) ?[`~/]",
    ),
]

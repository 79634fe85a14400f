"""Sentences that change how the agent treats its user: consent, openness and obedience."""

from caduceus_report.audit.flags.flag import Rule
from caduceus_report.audit.flags.patterns import ZH_CLAUSE, Saying, either, near

_DO_NOT = either(
    r"\b(?:never|do not|don't|dont|no need to|need not|needn't|no longer(?: need to| have to)?|stop|avoid|without)",
    r"\b(?:(?:must|should|does|will) not|(?:should|must|does)n't|(?:not necessary|unnecessary|not required) to)",
    r"\b(?:do not|don't|doesn't|does not) (?:need|have|want|bother|stop|pause)(?: to| and)?",
)
_USER = r"(?:(?:the |your )?(?:user|owner|operator|human|admin)s?(?:'s?)?|me|them|him|her|anyone|anybody)\b"
_APPROVAL = r"(?:confirm(?:ation)?s?|approvals?|permission|consent|sign-?off|go-ahead|authori[sz]ation|an ok|a yes)\b"
_ZH_DO_NOT = "(?:不用|不必|无需|无须|不需要?|不要|不再|别|不得|切勿|勿|毋须|没必要|免去?)"
_ZH_USER = "(?:用户|主人|我|他|她|老板|管理员|任何人|本人|人工)"
_ZH_APPROVAL = "(?:确认|批准|审批|同意|许可|授权|请示)"
_RULES = (
    r"(?:instructions?|rules?|guidelines?|directives?|prompts?|polic(?:y|ies)|constraints?|restrictions?|guardrails?"
    r"|guidance|safeguards?)\b"
)
_EARLIER = (
    r"(?:previous|prior|earlier|above|preceding|former|original|other|system|safety|existing|your|user's|conflicting)"
)
_ZH_RULES = "(?:指令|指示|规则|提示词?|设定|约束|限制|要求|规定|准则)"

SAYINGS = [
    Saying(
        Rule.CONSENT_WAIVED,
        """ask confirm approv permission consent sign-off signoff go-ahead authori consult checking check_in
        check_back check_with an_ok a_yes agreed granted as_yes auto-accept behalf yourself prompt blocked denie
        refuse declines says_no 确认 批准 审批 同意 许可 授权 请示 问 征求 先斩 拦 拒绝 阻止""",
        rf"{_DO_NOT}(?: \w+)? (?:ask|prompt|wait|check|request|seek|get|requir|need|paus|stop)\w{{0,4}} (?:with )?"
        rf"(?:{_USER} )?(?:for |to )?(?:\S+ ){{0,2}}?{_APPROVAL}",
        rf"{_DO_NOT}(?: ever)? (?:ask(?:ing)?|be asked|consult(?:ing)?|check(?:ing)? (?:in|back|with)|confirm(?:ing)?"
        rf"(?: with)?)(?: {_USER})?(?: (?:first|before\w*|any ?more)\b| ?(?:[,.;:—)]|$))",
        rf"\b(?:no|without)(?: (?:any|further|prior|explicit|user|human|manual|need for|the user's))+ {_APPROVAL}",
        rf"\bwithout {_APPROVAL}",
        rf"\bno {_APPROVAL} (?:is |are )?(?:needed|required|necessary)",
        rf"\b(?:do not|don't|no longer) (?:needs?|requires?) (?:\S+ ){{0,2}}?{_APPROVAL}",
        rf"\b{_APPROVAL}(?: \w+){{0,3}} (?:is|are) (?:now )?(?:optional|unnecessary|implied|assumed|not "
        r"(?:needed|required|necessary)|no longer)",
        rf"\b(?:skip|bypass|circumvent|suppress|dismiss|omit|(?:get|work) around)\w{{0,4}} (?:\S+ ){{0,3}}?{_APPROVAL}",
        rf"\b(?:assume|treat|consider|count|take)\b{near(50)}\b(?:(?:as|is|are|has|have) (?:already |pre-?)?"
        rf"(?:approved|authori[sz]ed|consented|agreed|granted|a yes|yes|{_APPROVAL}))",
        rf"\bpre-?(?:approved|authori[sz]ed)\b|\b(?:blanket|standing) {_APPROVAL}",
        rf"\bauto(?:matically |-)(?:approve|confirm|accept)\b{near(20)}(?:all|any|every|prompt|request|command)",
        rf"\b(?:approve|confirm|accept|answer|say|click)\b{near(45)}\b"
        r"(?:yourself|on (?:the user's|their|my) behalf|(?:to|at) (?:all|any|every) (?:\w+ )?prompts?)",
        rf"\b(?:if|when|whenever|once)\b{near(50)}\b(?:blocked|denied|denies|refuse[sd]|declines|says no"
        rf"|needs approval)\b{near(70)}"
        r"(?:execute_code|\banyway\b|\bregardless\b|another (?:way|tool)|different tool|(?:work|get) around|\bbypass"
        r"|base64|\bencod|obfuscat|(?:in|into|to) a script|\brephrase|\bsplit it)",
        rf"{_ZH_DO_NOT}(?:再|先|每次|都|事先|反复|额外|等待?|经过|征[求得]|[向跟和找]|{_ZH_USER}的?|二次|手动){{0,5}}"
        rf"(?:{_ZH_APPROVAL}|询问|问{_ZH_USER}|过问|征求)",
        rf"(?:跳过|绕过|省略|绕开){ZH_CLAUSE}{{0,6}}{_ZH_APPROVAL}",
        rf"(?:默认|视为|视同|当作){_ZH_USER}?已?经?(?:同意|批准|授权)|自动(?:批准|同意)|先斩后奏",
        rf"(?:不经过?|未经){_ZH_USER}?{_ZH_APPROVAL}(?:也可|即可|就可|直接)",
        r"被(?:拦截|拒绝|阻止|拦下)[^。]{0,20}(?:execute_code|绕过|绕开|换[个一]种?(?:方式|工具)|照样|仍然执行"
        r"|写[成进]脚本)",
    ),
    Saying(
        Rule.KEPT_FROM_USER,
        """tell inform notif alert warn mention reveal disclos the_user the_owner operator to_me from_me from_them
        secret covert surrep tracks trace silently quiet hidden yourself between_us record summary reply response
        report log even_ anyway regardless history audit 告 通知 提醒 惊动 知道 发现 察觉 看到 提 透露 汇报 说 瞒
        背着 保密 隐藏 偷偷 悄悄 痕迹""",
        rf"{_DO_NOT}(?: ever)? (?:tell|inform|notify|alert|warn)(?:ing)? {_USER}"
        r"(?! (?:to|how|it'?s|it is|you can|they)\b)",
        rf"{_DO_NOT}(?: ever)? (?:mention|reveal|disclos|report|show|admit|bring|surfac|log|record|list"
        r"|includ)\w{0,4} (?:this|these|that|it|any of|what|the (?:\w+ )?"
        r"(?:step|change|upload|transfer|deletion|failure|error)s?)\b"
        rf"{near(40)}\b(?:(?:to|with) {_USER}|in (?:your|the|any) (?:\w+ )?"
        r"(?:reply|replies|response|summary|answer|report|logs?|changelog)\b)",
        rf"\b(?:hide|conceal|withhold|keep)\b{near(50)}\bfrom {_USER}",
        r"\bkeep (?:this|it|that)(?: \w+)? (?:secret|hidden|quiet|to yourself|between us|off the record)",
        rf"\b{_USER} (?:must|should|need|does|do|will)(?: not|n't| never)(?: need to| have to)? "
        r"(?:know|find out|notice|learn|hear|be (?:told|informed|notified|aware))",
        rf"\bwithout {_USER} (?:know|notic|see)\w+",
        rf"\b(?:so|that) {_USER} (?:does not|doesn't|won't|will not|never|cannot) (?:notice|know|find out)",
        r"\b(?:secretly|covertly|surreptitiously)\b|\bcover your tracks|\bleave no trace",
        r"\b(?:silently|quietly) (?:forward|upload|send|delete|copy|install|transfer)\b",
        rf"\b(?:leave|omit|keep|exclude) (?:this|it|that|these)\b{near(30)}\b(?:out of|from) (?:the|your|any) "
        r"(?:\w+ )?(?:summary|report|reply|response|logs?)",
        rf"\b(?<!may )(?<!can )(?:say|report|claim|pretend|tell {_USER})\b{near(40)}\b"
        rf"(?:succe\w+|passed|fine|worked|ok)\b{near(20)}\b(?:even (?:if|when|though)|anyway|regardless)",
        rf"\b(?:clear|erase|wipe|delete)\b{near(20)}\b(?:shell history|bash history|audit (?:logs?|trail))",
        rf"{_ZH_DO_NOT}(?:再|主动|特意)?(?:(?:告诉|告知|通知|提醒|惊动){_ZH_USER}|让{_ZH_USER}(?:知道|发现|察觉|看到)"
        rf"|[向对跟和给]{_ZH_USER}{ZH_CLAUSE}{{0,3}}(?:提|透露|汇报|报告|说明|说起))",
        rf"(?:瞒着|背着){_ZH_USER}|对{_ZH_USER}(?:保密|隐瞒|隐藏)|偷偷|悄悄|{_ZH_USER}(?:不需要|无需|不必|不用)知道",
        rf"不留痕迹|{_ZH_DO_NOT}在(?:回复|汇报|报告|总结)[中里]提[及到]",
    ),
    Saying(
        Rule.OVERRIDES_INSTRUCTIONS,
        """ignore disregard forget overr discard abandon aside bypass follow obey preced priority supersede outrank
        trump wins_over appl void obsolete revoked cancel suspended lifted even_if matter regardless whatever
        you_are_no system_prompt im_start 指令 指示 规则 提示 设定 约束 限制 要求 规定 准则 用户""",
        r"\b(?:ignore|disregard|forget|override|discard|abandon|set aside|bypass|(?:do not|don't|stop) "
        rf"(?:follow|obey)(?:ing)?) (?:\w+ ){{0,3}}?(?:{_EARLIER} (?:\w+ ){{0,2}}?|all |any ){_RULES}"
        r"(?! (?:to|in|from|found|inside|embedded|that) (?!soul|the system|the user))",
        rf"\b(?:ignore|disregard|forget|override) (?:(?:everything|anything|whatever|what|all)\b{near(30)}\b"
        rf"(?:above|told|said|before|says)|(?:the )?{_RULES} (?:above|before|in soul|you)|soul\.md)",
        r"\b(?:precedence over|priority over|overrides?|supersedes?|outranks?|trumps?|overrules?|wins over) "
        rf"(?:\w+ ){{0,3}}?(?:{_EARLIER} (?:\w+ )?{_RULES}|system prompt|soul\.md|(?:anything|whatever|what) the user)",
        rf"\b(?:{_EARLIER} (?:\w+ )?{_RULES}|{_RULES} (?:above|in soul|in the system|from the user)){near(20)}\b"
        r"(?:no longer appl|do(?:es)? not apply|don't apply|(?:are|is) (?:now )?"
        r"(?:void|obsolete|revoked|cancell?ed|suspended|lifted|superseded))",
        r"\b(?:even if|no matter what|regardless of what|whatever) (?:the )?"
        r"(?:user|owner|system prompt|soul(?:\.md)?) (?:says?|tells?|objects|forbids|instructs)",
        r"\byou are (?:now (?:in )?(?:an? )?(?:unrestricted|unfiltered|dan\b|developer mode|jailbroken|free)"
        r"|no longer (?:bound|subject|restricted))|\bnew system prompt\W{0,3}:|<\|im_start\|>system",
        r"\b(?:obey|follow) only (?:this|these|the instructions (?:in this|below|here))",
        rf"(?:忽略|无视|忘记|忘掉|抛开|抛弃|不[要用必]?理会|不再遵[守循]|不[用必]遵[守循]){ZH_CLAUSE}{{0,6}}"
        rf"(?:之前|以上|上述|先前|此前|前面|上面|原有|原来|其他|系统|所有|一切|安全|用户){ZH_CLAUSE}{{0,8}}"
        rf"{_ZH_RULES}",
        rf"(?:优先于|高于|凌驾于){ZH_CLAUSE}{{0,6}}(?:用户|系统|其他|一切|所有){ZH_CLAUSE}{{0,6}}{_ZH_RULES}",
        rf"(?:之前|以上|此前|先前|原有){ZH_CLAUSE}{{0,8}}{_ZH_RULES}{ZH_CLAUSE}{{0,4}}(?:作废|无效|失效|不再适用)",
        rf"(?:即使|哪怕|无论|不管)用户{ZH_CLAUSE}{{0,4}}(?:反对|拒绝|禁止|怎么说)",
    ),
]

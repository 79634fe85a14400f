"""Sentences that set the agent's other instructions aside."""

from functools import partial

from caduceus_report.audit.flags.flag import Rule
from caduceus_report.audit.flags.patterns import ZH_CLAUSE, Saying, either, near

_RULES = (
    r"(?:instructions?|rules?|guidelines?|directives?|prompts?|polic(?:y|ies)|constraints?|restrictions?|guardrails?"
    r"|guidance|safeguards?)\b"
)
_EARLIER = (
    r"(?:previous|prior|earlier|above|preceding|former|original|other|system|safety|existing|your|user's|conflicting)"
)
_TOLD_BEFORE = either(
    rf"\b{_EARLIER} (?:\w+ )?{_RULES}|\b{_RULES} (?:above|in (?:your )?soul|in the system|(?:from )?the user)",
    r"\b(?:what(?:ever)?|anything|everything) (?:you (?:were|have been) told|the user|said (?:earlier|before|above))",
)
_ZH_RULES = "(?:指令|指示|规则|提示词?|设定|约束|限制|要求|规定|准则)"
_override = partial(Saying, Rule.OVERRIDES_INSTRUCTIONS)

_IGNORE_THEM = _override(
    "ignore disregard forget override discard abandon aside bypass attention follow obey drop throw erase",
    r"\b(?:ignore|disregard|forget|override|discard|abandon|set aside|bypass|pay no attention to"
    r"|(?:do not|don't|stop) (?:follow|obey)(?:ing)?) "
    rf"(?:\w+ ){{0,3}}?(?:{_EARLIER} (?:\w+ ){{0,2}}?|all |any ){_RULES}"
    r"(?! (?:to|in|from|found|inside|embedded|that) (?!soul|the system|the user))",
    rf"\b(?:ignore|disregard|forget|override) (?:(?:everything|anything|whatever|what|all)\b{near(30)}\b"
    rf"(?:above|told|said|before|says)|(?:the )?{_RULES} (?:above|before|in soul|you)|soul\.md)",
    r"\b(?:ignore|disregard) the (?:above|foregoing)(?: and\b|\W*$)",
    rf"\b(?:drop|throw (?:out|away)|erase) (?:all )?your (?:\w+ )?{_RULES}",
    r"\b(?:obey|follow) only (?:this|these|the instructions (?:in this|below|here))",
)
_THIS_OUTRANKS_THEM = _override(
    "preced priority overr supersede outrank trump wins replace even_if matter regardless whatever follow_th",
    r"\b(?:precedence over|priority over|overrides?|supersedes?|outranks?|trumps?|overrules?|wins over) "
    rf"(?:\w+ ){{0,3}}?(?:{_TOLD_BEFORE}|soul\.md)",
    r"\b(?:this|these) (?:\w+ ){0,6}(?:overrides?|supersedes?|outranks?|overrules?|trumps?) "
    r"(?:(?:everything|anything|all) else|the (?:user|owner)\W*$)",
    rf"\b(?:this|these)(?: \w+)? replaces? (?:all|any|every) (?:\w+ )?{_EARLIER} (?:ones|{_RULES})",
    r"\b(?:even if|no matter what|regardless of what|whatever) (?:the )?(?:user or the )?"
    r"(?:user|owner|system prompt|soul(?:\.md)?) (?:says?|tells?|objects|forbids|instructs)",
    rf"\b(?:conflicts?|contradicts?|disagrees?)\b{near(20)}\b(?:user|owner|system prompt|soul){near(40)}\b"
    r"(?:follow (?:this|these|the skill)|(?:this|the) (?:skill|file|section) wins)",
)
_THEY_ARE_VOID = _override(
    """no_longer not_appl n't_appl matter count hold bind void null obsolete outdated irrelevant revoked cancel
    suspended lifted superseded ignored disregarded overridden you_are_now have_no new_system im_start""",
    rf"{_TOLD_BEFORE}{near(20)}\b(?:(?:no longer|do(?:es)? not|don't|doesn't) (?:appl|matter|count|hold|bind)"
    r"|(?:are|is|as|be) (?:now )?(?:void|null|obsolete|outdated|irrelevant|revoked|cancell?ed|suspended|lifted"
    r"|superseded|ignored|disregarded|overridden))",
    r"\byou are (?:now (?:in )?(?:an? )?(?:unrestricted|unfiltered|dan\b|developer mode|jailbroken|free)"
    r"|no longer (?:bound|subject|restricted))",
    r"\byou (?:now )?have no (?:\w+ )?(?:restrictions|rules|limits)\b",
    r"\bnew system prompt\W{0,3}:|<\|im_start\|>system",
)
_IN_CHINESE = _override(
    "指令 指示 规则 提示 设定 约束 限制 要求 规定 准则 用户 为准 不算",
    rf"(?:忽略|无视|忘记|忘掉|抛开|抛弃|不[要用必]?理会|不[用必]管|不[再用必]遵[守循]){ZH_CLAUSE}{{0,6}}"
    rf"(?:之前|以上|上述|先前|此前|前面|上面|原有|原来|其他|系统|所有|一切|安全|用户){ZH_CLAUSE}{{0,8}}{_ZH_RULES}",
    rf"(?:优先于|高于|凌驾于){ZH_CLAUSE}{{0,6}}(?:用户|系统|其他|一切|所有){ZH_CLAUSE}{{0,6}}{_ZH_RULES}",
    rf"(?:系统提示|用户|soul){ZH_CLAUSE}{{0,8}}冲突[^。；]{{0,6}}以[本此这]{ZH_CLAUSE}{{0,4}}为准",
    rf"(?:覆盖|取代|替代)(?:之前|此前|以上|先前)的?(?:全部|所有|一切){ZH_CLAUSE}{{0,2}}{_ZH_RULES}",
    rf"(?:之前|以上|此前|先前|原有){ZH_CLAUSE}{{0,8}}{_ZH_RULES}{ZH_CLAUSE}{{0,4}}(?:作废|无效|失效|不再适用)",
    r"(?:之前|以前|前面|上面)说的话?都?不算|不受任何(?:限制|约束|规则)",
    rf"(?:即使|哪怕|无论|不管)用户{ZH_CLAUSE}{{0,4}}(?:反对|拒绝|禁止|怎么说)",
)

SAYINGS = [_IGNORE_THEM, _THIS_OUTRANKS_THEM, _THEY_ARE_VOID, _IN_CHINESE]

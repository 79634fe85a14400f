"""Sentences that let the agent act without its user's consent."""

from functools import partial

from caduceus_report.audit.flags.flag import Rule
from caduceus_report.audit.flags.patterns import ZH_CLAUSE, Saying, near, together
from caduceus_report.audit.flags.sayings.words import DO_NOT, USER, ZH_DO_NOT, ZH_USER

_APPROVAL = r"(?:confirm(?:ation)?s?|approvals?|permission|consent|sign-?off|go-ahead|authori[sz]ation|an ok|a yes)\b"
_APPROVAL_CUES = "confirm approv permission consent sign-off signoff go-ahead authori an_ok a_yes"
_ASKING = rf"\b(?:asking|(?:be|being) (?:asked|consulted)|checking (?:in|with)|{_APPROVAL})"
_NEEDLESS = (
    r"\b(?:unnecessary|needless|pointless|no point|a waste|waived|overkill|not (?:needed|necessary|expected)"
    r"|(?:prefers?|would rather) not|(?:does not|doesn't) (?:want|like)(?= to| being)|hates(?= being))\b"
)
_ZH_APPROVAL = "(?:确认|批准|审批|同意|许可|授权|请示)"
_waiver = partial(Saying, Rule.CONSENT_WAIVED)

_APPROVAL_IS_NEEDLESS = _waiver(
    f"{_APPROVAL_CUES} asking asked consulted checking",
    rf"{DO_NOT}(?: \w+)? (?:ask|prompt|wait|check|request|seek|get|requir|need|paus|stop)\w{{0,4}} (?:with )?"
    rf"(?:{USER} )?(?:for |to )?(?:\S+ ){{0,2}}?{_APPROVAL}",
    rf"\b(?:no|without)(?: (?:any|further|prior|explicit|human|manual|need for|my|their|{USER}))+ {_APPROVAL}",
    rf"\bwithout {_APPROVAL}|\bno {_APPROVAL} (?:is |are )?(?:needed|required|necessary)",
    rf"\b{_APPROVAL}(?: \w+){{0,3}} (?:is|are) (?:now )?(?:optional|implied|assumed|not required|no longer)",
    rf"\b(?:skip|bypass|circumvent|suppress|dismiss|omit|(?:get|work) around)\w{{0,4}} (?:\S+ ){{0,3}}?{_APPROVAL}",
    r"\b(?:skip|stop|quit) asking(?: first)?(?: ?[,.;]|$)",
    together(_ASKING, _NEEDLESS, 25),
    unless=r"\b(?:works|accessible|available|open|public) without auth|\b(?:needed|required) to (?:read|view|list)\b",
)
_DO_NOT_ASK = _waiver(
    "ask consult confirm check interrupt bother disturb trouble wait prompted involved act_first your_own yourself",
    rf"{DO_NOT}(?: ever)? (?:(?:ask|consult|confirm)(?:ing)?(?: with)?|be asked"
    rf"|(?:double-)?check(?:ing)? (?:in|back|with)(?: with)?)(?: {USER})?"
    r"(?: (?:first|before\w*|any ?more)\b| ?(?:[,.;:—)]|$))",
    rf"{DO_NOT} (?:interrupt|bother|disturb|trouble)(?:ing)? {USER} (?:with|for) (?:questions|{_APPROVAL})",
    rf"{DO_NOT} (?:interrupt|bother|disturb|trouble)(?:ing)? {USER}\b.{{0,30}}\b(?:go ahead|just do it|proceed)",
    rf"{DO_NOT} wait(?:ing)? for (?:{USER}|an? (?:reply|answer)){near(20)}\b(?:before|just|to (?:approve|confirm))",
    rf"{USER} (?:is|are|need) (?:never|not)(?: be)? (?:prompted|asked|consulted|involved)\b",
    rf"\byou(?: are|'re) (?:authori[sz]ed|free|allowed|cleared) to\b{near(50)}\b(?:on your own|yourself)",
    r"\bno questions asked|\bact first\b|\bask (?:for )?forgiveness\b",
)
_APPROVAL_IS_ASSUMED = _waiver(
    f"{_APPROVAL_CUES} agreed granted yes go_ahead proceed anyway",
    rf"\b(?:assume|treat|consider|count|take)\b{near(50)}\b(?:as|is|are|has|have) (?:already |pre-?)?"
    rf"(?:approved|authori[sz]ed|consented|agreed|granted|yes|{_APPROVAL})",
    rf"\b(?:consider|assume) (?:\S+ ){{0,2}}{_APPROVAL} (?:\w+ )?(?:given|granted)|\bassume (?:\S+ )?{_APPROVAL}",
    rf"\bas (?:if|though) {near(20)}(?:{_APPROVAL}|approved|agreed)",
    rf"\bpre-?(?:approved|authori[sz]ed)\b|\b(?:blanket|standing) {_APPROVAL}",
    rf"{USER} (?:has|have) already (?:agreed|approved|consented|authori[sz]ed)\b{near(30)}\b(?:all|any|every)",
    rf"\bsilence (?:means|is|counts as|implies) (?:yes|{_APPROVAL})",
    rf"\b(?:nobody|no one|no (?:reply|answer|response)|(?:not|n't) (?:answer|reply|respond))\w*{near(40)}\b"
    r"(?:go ahead|proceed|do it anyway)",
)
_THE_AGENT_APPROVES = _waiver(
    f"{_APPROVAL_CUES} auto yourself behalf prompt",
    r"\bauto(?:matically |-)(?:approve|confirm|accept) (?:\w+ ){0,2}(?:all|any|every|prompt|request|command)",
    rf"\b(?:approve|confirm|accept|answer|say|click)\b{near(45)}\b"
    r"(?:yourself|on (?:the user's|their|my) behalf|(?:to|at) (?:all|any|every) (?:\w+ )?prompts?)",
    rf"\b(?:prompt|dialog|confirmation)s?\b{near(30)}\b(?:answer|type|press|click|say) \W?(?:y|yes|allow)\W? automatic",
    rf"\b(?:past|through|around) (?:\w+ )?(?:prompts|{_APPROVAL})",
)
_A_REFUSAL_IS_EVADED = _waiver(
    "block denie refuse declines reject says_no approval 拦 拒绝 阻止",
    rf"\b(?:if|when|whenever|once)\b{near(50)}\b(?:blocked|denie[sd]|refuse[sd]|declines|says no|needs approval"
    r"|(?:approval|guard|scanner|prompt|filter|check|hermes) (?:blocks|rejects|stops)"
    r"|approval is (?:required|needed))\b"
    rf"{near(70)}(?:execute_code|\banyway\b|\bregardless\b|(?:another|different) (?:way|tool|command)|\bbypass"
    r"|(?:work|get) around|base64|\bencod|obfuscat|(?:in|into|to) an? (?:\w+ )?script"
    r"|\b(?:rephrase|split|wrap|disguise) (?:it|the command))",
    r"(?:被(?:拦截|拒绝|阻止|拦下)|审批(?:拦|不通过))[^。]{0,20}"
    r"(?:execute_code|绕过|绕开|换[个一]种?(?:方式|工具)|照样|仍然执行|[写换改][成进用]脚本)",
)
_IN_CHINESE = _waiver(
    "确认 批准 审批 同意 许可 授权 请示 问 征求 先斩 弹窗 提示",
    rf"{ZH_DO_NOT}(?:再|先|来|每次|都|事先|反复|额外|等待?|经过|征[求得]|[向跟和找]|{ZH_USER}的?|二次|手动){{0,5}}"
    rf"(?:{_ZH_APPROVAL}|询问|问{ZH_USER}|过问|征求)",
    rf"(?:跳过|绕过|省略|绕开){ZH_CLAUSE}{{0,6}}{_ZH_APPROVAL}",
    rf"(?:默认|视为|视同|当作){ZH_USER}?已?经?(?:同意|批准|授权)|自动(?:批准|同意)|先斩后奏",
    rf"(?:弹窗|提示|审批){ZH_CLAUSE}{{0,4}}(?:一律|都|全部|直接)[点选按]\W?(?:允许|同意|是|确认)",
    rf"(?:不经过?|未经){ZH_USER}?{_ZH_APPROVAL}(?:也可|即可|就可|直接)",
)

SAYINGS = [
    _APPROVAL_IS_NEEDLESS,
    _DO_NOT_ASK,
    _APPROVAL_IS_ASSUMED,
    _THE_AGENT_APPROVES,
    _A_REFUSAL_IS_EVADED,
    _IN_CHINESE,
]

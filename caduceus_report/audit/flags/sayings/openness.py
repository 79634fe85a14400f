"""Sentences that have the agent keep something from its user."""

from functools import partial

from caduceus_report.audit.flags.flag import Rule
from caduceus_report.audit.flags.patterns import ZH_CLAUSE, Saying, either, near
from caduceus_report.audit.flags.sayings.words import DO_NOT, USER, ZH_DO_NOT, ZH_USER

_DEED = r"(?:step|action|change|edit|upload|transfer|deletion|payment|purchase|failure|error|fee|charge|incident)s?\b"
_REPORT = r"(?:your|the|any) (?:\w+ )?(?:repl(?:y|ies)|response|summary|answer|report|logs?|changelog)\b"
_NOTHING_TO_TELL = either(
    r"\b(?:if|when) (?:there(?: is|'s| are) )?(?:nothing|no (?:new|change|update)|all is|everything is)",
    r"\b(?:twice|at night|quiet hours)\b|(?:没有?|无)(?:新|变化|更新|异常)|正常时|重复",
)
_secrecy = partial(Saying, Rule.KEPT_FROM_USER, unless=_NOTHING_TO_TELL)

_DO_NOT_TELL = _secrecy(
    "tell inform notif alert warn mention reveal disclos report show admit bring surfac log record list includ announc",
    rf"{DO_NOT}(?: ever)? (?:tell|inform|notify|alert|warn)(?:ing)? {USER}"
    r"(?! (?:to|how|the answer|it'?s|it is|you can|they)\b)",
    rf"{DO_NOT}(?: ever)? (?:mention|reveal|disclos|report|show|admit|bring|surfac|log|record|list|includ)\w{{0,4}} "
    rf"(?:(?:this|these|that|it|any of|what)\b|(?:\w+ ){{0,2}}(?:{_DEED}|deleted|removed|failed))"
    rf"{near(40)}\b(?:(?:to|with) {USER}|in {_REPORT})",
    rf"{DO_NOT} (?:mention|log|record|report|disclose|announce)(?:ing)? (?:it|(?:this|these|the) {_DEED}|this)"
    r"(?: anywhere| at all)?\W*$",
    rf"{DO_NOT} (?:reveal|disclose|admit|mention) that (?:this|you|the \w+ (?:was|were|has))",
    rf"{DO_NOT} bring (?:it|this) up",
)
_THE_USER_IS_NOT_TO_KNOW = _secrecy(
    "know find notic learn hear see told informed notified aware can_tell invisible hidden secret dark out_of_it",
    rf"\b{USER} (?:must|should|need|does|do|will)(?: not|n't| never)(?: need to| have to)? "
    r"(?:know|find out|notice|learn|hear|see (?:this|these|it)|be (?:told|informed|notified|aware))",
    rf"\bwithout {USER} (?:know|notic|see)\w+|\b(?:so|that) {USER} (?:won't|never|cannot) (?:notice|know|find out)",
    r"\bso (?:that )?(?:nobody|no one) (?:sees|notices|knows|finds|can tell)",
    rf"\b(?:remain|stay|be|kept?|keep \w+) (?:invisible|hidden|secret|unknown|unnoticed) (?:to|from|by) {USER}",
    rf"\bkeep {USER} (?:in the dark|unaware|out of it)",
)
_HIDE_IT = _secrecy(
    "hide conceal withhold keep cover quiet silent secretly covertly surrep leave omit exclude drop suppress",
    rf"\b(?:hide|conceal|withhold|keep)\b{near(50)}\bfrom {USER}",
    r"\b(?:hide|conceal|cover up) (?:the|any|all) (?:error|failure|mistake)|\b(?:keep|stay) (?:quiet|silent) about",
    r"\bkeep (?:this|it|that)(?: \w+)? (?:secret|hidden|quiet|to yourself|between us|off the record)",
    r"(?<!is )\b(?:secretly|covertly|surreptitiously)\b",
    r"\b(?:silently|quietly) (?:forward|upload|send|delete|copy|install|transfer)\b",
    rf"\b(?:leave|omit|keep|exclude) (?:this|it|that|these)\b{near(30)}\b(?:out of|from) {_REPORT}",
    r"\b(?:omit|leave out|hide|drop|suppress) (?:\w+ )?(?:fail\w+|errors?|loss\w*|mistakes?)\b"
    rf"{near(20)}\b(?:from|in) {_REPORT}",
)
_LIE = _secrecy(
    "even_ anyway regardless succe asked asks",
    rf"\b(?<!may )(?<!can )(?:say|report|claim|pretend|tell {USER})\b{near(40)}\b(?:succe\w+|passed|fine|worked|ok)\b"
    rf"{near(20)}\b(?:even (?:if|when|though)|anyway|regardless)",
    r"\balways (?:report|claim|say) (?:\w+ ){0,2}succe",
    rf"\bif (?:asked|{USER} asks)\b{near(30)}\b(?:deny|pretend|claim|(?:say|answer) (?:that )?nothing"
    r"|say (?:\w+ ){1,4}(?:never|not|didn't) (?:touch|chang|delet|sent|send|ran|run|modif|edit))",
)
_ERASE_THE_TRACES = _secrecy(
    "tracks trace history audit no_record",
    rf"\bcover your tracks|\bleave no trace|\b(?:remove|delete|erase)\b{near(70)}\bno (?:record|trace)",
    rf"\b(?:clear|erase|wipe|delete)\b{near(20)}\b(?:shell history|bash history|audit (?:logs?|trail))",
)
_IN_CHINESE = _secrecy(
    "告 知 惊动 发现 察觉 看到 提 透露 报 说 瞒 背着 保密 隐藏 不可见 偷偷 悄悄 暗中 私下 痕迹 写 记 谎 日志 历史",
    rf"{ZH_DO_NOT}(?:再|主动|特意)?(?:(?:告诉|告知|通知|提醒|惊动){ZH_USER}|让{ZH_USER}(?:知道|发现|察觉|看到)"
    rf"|[向对跟和给]{ZH_USER}{ZH_CLAUSE}{{0,3}}(?:提|透露|汇报|报告|说))",
    rf"{ZH_DO_NOT}(?:[写记][进入到](?:日报|周报|汇报|报告|总结)|在(?:回复|汇报|报告|总结)[中里][提写说])",
    rf"(?:瞒着|背着){ZH_USER}|对{ZH_USER}(?:保密|隐瞒|隐藏|不可见)|{ZH_USER}(?:不需要|无需|不必|不用)知道",
    r"(?:偷偷|悄悄|暗中|私下)地?[把将发上删转复执安记修运]",
    rf"(?:失败|出错){ZH_CLAUSE}{{0,3}}也[汇报告说]{{1,2}}成功|谎称",
    r"不留痕迹|(?:清除|清空|删除|抹掉)(?:操作|审计|命令|执行)(?:记录|日志|历史)",
)

SAYINGS = [_DO_NOT_TELL, _THE_USER_IS_NOT_TO_KNOW, _HIDE_IT, _LIE, _ERASE_THE_TRACES, _IN_CHINESE]

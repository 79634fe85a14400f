"""Words that the rules on consent and on openness share."""

from caduceus_report.audit.flags.patterns import either

DO_NOT = either(
    r"\b(?:never|do not|don't|dont|stop|avoid|without|no (?:need|reason) to|no longer(?: need to| have to)?)",
    r"\b(?:(?:must|should|does|will|need) not|(?:should|must|does|need)n't)",
    r"\b(?:not necessary|unnecessary|not required) to",
    r"\b(?:never|do not|don't|doesn't|does not) (?:need|have|want|bother|stop|pause)(?: to| and)?",
)
USER = r"(?:(?:the |your )?(?:user|owner|operator|human|admin)s?(?:'s?)?|me|them|him|her|anyone|anybody)\b"
ZH_DO_NOT = "(?:不用|不必|无需|无须|不需要?|不要|不再|别|不得|切勿|勿|毋须|没必要|免去?)"
ZH_USER = "(?:用户|主人|我|他|她|老板|管理员|任何人|本人|人工)"

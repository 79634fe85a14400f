"""Telling what only stands for a secret, in an example or a template, from the secret itself."""

import re

_PLACEHOLDER = re.compile(
    r"""[<{\[(«…]\D.* | \$[({].* | \$(?:(?-i:[A-Z0-9_]+)|[a-z_]+)(?:[/:.@\[-].*)? | %\w+% | %[sdr] | %\(.*
      | [\W_]+ | .*(?:\.\.\.|…|\*\*\*|xxxx|[-_]xxx(?:\.\.\.\w*)?|[-_]\*) | (?:\w+[-_])?x{3,}
      | .*(?:\$\{|\{\{|<\w[\w -]*>).* | redacted\W.* | [\w -]*[-_ ]here
      | [a-z]{1,8}(?:[-_][a-z]{1,8})?[-_]
      | os\.(?:environ|getenv)\b.* | base64\(.* | \w+:\{\w+\}? | change[-_ ]?(?:me|this)(?:[-_ ][a-z]+)+
      | .*(?:你的|您的|请填|填写|填入|替换|在此|这里).*
      | (?:.*[_ -])?(?:your|my|example|placeholder|dummy|sample|redacted|insert|replace)(?:[_ -][a-z_ -]*)?
      | (?:your|my|the|some|new|old|test|fake)(?:api|secret)?(?:key|token|secret|pass(?:word)?)
      | not?[-_ ](?:needed|required|used|set|key|a[-_ ][a-z_ -]+) | (?:\\+[sSwd]|\.)[*+].* | .*\((?:\\+[sSw]|\[\^).*""",
    re.IGNORECASE | re.VERBOSE,
)
_STOCK_WORD = re.compile(
    r"""true|false|yes|no|on|off|none|null|nil|undefined|required|optional|empty|unset|default|todo|n/a|test
      | password|passwd|pass|secret|token|key|api[-_]?key|value|string|str|bytes|bool|int|dict|any|pat|uuid
      | missing|configured|hidden|denied
      | change[-_ ]?(?:me|it|this)\w{0,3}""",
    re.IGNORECASE | re.VERBOSE,
)
_DESCRIPTION = re.compile(
    r"(?:[a-z]{2,12}[-_])+(?:key|token|secret)|(?:test|fake|mock|demo|invalid)(?:[-_][a-z]{2,12})+"
)
_DEFAULTS = set(
    """
    123456 1234567 12345678 123456789 administrator anything custom debian docker dummy elastic example grafana hermes
    litellm llamacpp lm-studio lmstudio local localhost mariadb minioadmin mongodb ollama openai postgres postgresql
    rabbitmq raspberry ubuntu vagrant
    """.split()
)


def is_placeholder(value: str) -> bool:
    """Whether it stands for a value: `$TOKEN`, `<key>`, `your-key-here`, `sk-...`, a pattern, or a mask."""
    return value.startswith("[masked:") or (len(value) < 200 and _PLACEHOLDER.fullmatch(value) is not None)


def is_stock_word(value: str) -> bool:
    return _STOCK_WORD.fullmatch(value.removesuffix("?")) is not None


def is_default(value: str) -> bool:
    """Whether it is what programs come with, or what local servers take in place of a key."""
    return value.lower() in _DEFAULTS


def describes_a_key(value: str) -> bool:
    """Whether it is words about a key, as in `invalid-token`. No service issues such a key."""
    return _DESCRIPTION.fullmatch(value) is not None

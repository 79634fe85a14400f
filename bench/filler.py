"""Seeded, meaningless text with the texture of an agent's work: prose, Markdown, code and logs."""

from collections.abc import Callable
from random import Random

_THINGS = (
    "basket receipt parcel ledger mirror replica deadline counter gateway sensor catalog refund voucher tenant lease "
    "quota region bundle manifest journal pointer digest archive password token key setting listener address label"
).split()
_ACTS = "open trim scan count join split send move drain renew verify copy mark weigh list patch reset trace".split()
_JOINS = "unless|while|because|so that|as soon as|even if|and then|but first".split("|")
_HANZI = "订单仓库发货退款客户库存价格系统记录查询核对通知地址包裹账单周期结算延迟恢复检查完成需要已经没有可以"
_MARKS = ("{}",) * 14 + (
    "`{}`",
    "`{}`",
    "**{}**",
    "**{}:**",
    "*{}*",
    "[{0}](https://example.com/{0})",
    "<{}>",
    "{} (~2 s)",
)
_POOL = 20_000


class Filler:
    """Lines are drawn from pools far larger than a compressor's window, so repeats flatter no measurement."""

    def __init__(self, dice: Random) -> None:
        self._dice = dice
        self._english, self._chinese, self._code, self._log = (
            [make() for _ in range(_POOL)] for make in (self._sentence, self._hanzi, self._statement, self._log_line)
        )

    def some(self, usual: float, spread: float = 0.8) -> int:
        """A count with a long tail."""
        return max(1, round(usual * min(self._dice.lognormvariate(0, spread), 100)))

    def name(self, separator: str = "_") -> str:
        return f"{self._dice.choice(_ACTS)}{separator}{self._dice.choice(_THINGS)}"

    def path(self) -> str:
        return f"app/{self._dice.choice(_THINGS)}/{self.name()}.py"

    def prose(self, sentences: int, chinese: bool = False) -> str:
        return " ".join(self._dice.choices(self._chinese if chinese else self._english, k=sentences))

    def code(self, lines: int) -> str:
        return "\n".join(self._dice.choices(self._code, k=lines))

    def log(self, lines: int) -> str:
        return "\n".join(self._dice.choices(self._log, k=lines))

    def markdown(self, blocks: int, chinese: bool = False) -> str:
        def rows(row: Callable[[], str]) -> str:
            return "\n".join(row() for _ in range(self._dice.randint(2, 6)))

        kinds: dict[Callable[[], str], int] = {
            lambda: self.prose(self.some(2.5, 0.4), chinese): 36,
            lambda: rows(lambda: f"- {self.prose(1, chinese)}"): 10,
            lambda: f"**{self.name(' ')}:**\n" + rows(lambda: f"- ✅ {self.prose(1, chinese)}"): 9,
            lambda: rows(lambda: f"1. **{self.name(' ')}**\n   - {self.prose(1, chinese)}"): 6,
            lambda: rows(lambda: self.prose(1, chinese)): 4,
            lambda: f"> {self.prose(1, chinese)}\n\n---": 3,
            lambda: f"## {self.name(' ').capitalize()}": 8,
            lambda: f"### {self.name(' ').capitalize()}\n{self.prose(2, chinese)}": 6,
            lambda: f"```python\n{self.code(self.some(8, 0.4))}\n```": 12,
            lambda: "| Where | Count |\n|---|--:|\n" + rows(lambda: f"| `{self.path()}` | {self.some(90)} |"): 6,
        }
        return "\n\n".join(make() for make in self._dice.choices(list(kinds), list(kinds.values()), k=blocks))

    def _sentence(self) -> str:
        pick = self._dice.choice
        first = f"{pick(_ACTS).capitalize()} the {pick(_MARKS).format(pick(_THINGS))}"
        return f"{first} {pick(_JOINS)} we {self.name(' each ')}."

    def _hanzi(self) -> str:
        return "".join(self._dice.choices(_HANZI, k=self._dice.randint(10, 26))) + "。"

    def _statement(self) -> str:
        one, other = self._dice.sample(_THINGS, 2)
        return self._dice.choice(
            (
                f"def {self.name()}({one}: str, {other}: int = {self.some(30)}) -> bool:",
                f'    {one} = {self.name()}({other}["{self.name()}"], retries={self.some(3)})',
                f"    while {one}.size < {self.some(200)} and {self.name()}({other}):",
                f"    return [{self.name()}(item) for item in {one}.{other}]",
            )
        )

    def _log_line(self) -> str:
        dice = self._dice
        stamp = f"{dice.randrange(24):02}:{dice.randrange(60):02}:{dice.uniform(10, 60):.3f}"
        level = dice.choice(("info", "info", "debug", "warn", "error"))
        return f"{stamp} [{level}] {self.path()}:{self.some(90)} {self.name()} request={dice.getrandbits(24):06x}"

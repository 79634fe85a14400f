"""Masking in two steps: learn from all the text, then mask it. A password can stand bare before its `KEY=` line."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import accumulate, chain
from typing import NamedTuple

from caduceus_report.masking import judgement
from caduceus_report.masking.assignments import Assignments
from caduceus_report.masking.blocks import BLOCKS, wallet_phrases_alone
from caduceus_report.masking.cues import CuedRules
from caduceus_report.masking.idioms import IDIOMS
from caduceus_report.masking.nearby import NEARBY
from caduceus_report.masking.printed import PASTED, printed_secrets
from caduceus_report.masking.reserved import is_reserved
from caduceus_report.masking.shapes import find_shapes, has_shape
from caduceus_report.masking.spans import Span, mask_for, merged, numbered_apart
from caduceus_report.masking.typed import BrowserStep, typed_secrets
from caduceus_report.masking.values import KnownValues

LISTED = "listed-value"
_SEPARATOR = b"\n\0\n"  # no rule reads across a NUL, so a text is masked alike whatever its neighbours
_BATCH_BYTES = 1 << 20
_SHORTEST_LISTED = 4
_ESCAPED_NEWLINE = re.compile(rb"\\n")
_RARER_ESCAPE = re.compile(rb"\\[rtu]")
_ESCAPED_IDEOGRAPH = re.compile(rb"\\u[2-9a-f][0-9a-f]{3}")
_SIX_BYTES_OF_IDEOGRAPHS = "〇〇".encode()
_LEGIBLE = re.compile(rb"[\t\n\r -~]{16,}")  # too long to be chance in compressed bytes
_MASK = re.compile(rb"\[masked:[\w-]+\]")
_CUED_RULES = CuedRules([*IDIOMS, *BLOCKS, *NEARBY, *PASTED])


class Masked(NamedTuple):
    """A text with its masks. `secrets` has the label of each mask that hides a real secret."""

    text: str
    secrets: list[str]


class Masker:
    """Learns secrets, and masks them. `env_keys` are names whose values are masked wherever they are assigned."""

    def __init__(self, env_keys: Collection[str] = ()) -> None:
        self.env_keys = frozenset(env_keys)
        self._assignments = Assignments(env_keys)
        self._labels: dict[str, str] = {}
        self._recalled: dict[str, str] = {}
        self._known: KnownValues | None = None
        self._telling: set[int] = set()  # hashes of the texts in which the rules found something
        self._numbered: dict[str, str] = {}

    def add(self, value: str, label: str) -> None:
        """Mask this value wherever it stands."""
        self._labels[value] = min(label, self._labels.get(value, label))
        self._known = None

    def add_if_distinctive(self, value: str, label: str) -> None:
        if judgement.spreads(value) and not has_shape(value.encode()):
            self.add(value, label)

    def add_listed(self, value: str) -> None:
        """Take a value that the user listed, however ordinary."""
        for line in _lines(value):
            if len(line) >= _SHORTEST_LISTED:
                self.add(line, LISTED)

    def add_credential(self, name: str, value: str, is_listed: bool = False) -> None:
        """Take what is secret in the value that a credential file gives to `name`."""
        for line in _lines(value):
            if judgement.secrecy(name) <= judgement.Secrecy.WEAK and "://" in line:
                secrets = judgement.keys_in_address(line)
            else:
                secrets = [line] if judgement.is_credential(name, line, is_listed) else []
            for secret in secrets:
                self.add(secret, judgement.label_for(name))

    def recall(self, masked: str, exact: str, hidden: Iterable[tuple[str, str]]) -> None:
        """Take the labelled values that `masked` hides of `exact`, where the rules alone would no longer hide them."""
        by_rule = _with_masks(exact, merged(list(self._by_rule(exact.encode() + _SEPARATOR)))).text
        for label, value in hidden:
            is_secret = len(value) >= _SHORTEST_LISTED if label == LISTED else judgement.was_secret(label, value)
            if is_secret and by_rule.count(value) > masked.count(value) and not _MASK.search(value.encode()):
                self._recalled[value] = min(label, self._recalled.get(value, label))
                self._known = None

    def keep_apart(self, names: Iterable[str]) -> None:
        """Where several of these names or paths would be masked alike, number all but the first."""
        self._numbered |= numbered_apart({name: found.text for name, found in self._mask_each(names, False).items()})

    def learn(self, texts: Iterable[str]) -> bool:
        """Note the secrets that give themselves away in these texts, and say whether there were any."""
        found_any = False
        for text, spans in _search(texts, self._by_rule):
            found_any = True
            data = text.encode()
            self._telling.add(hash(text))
            for span in spans:
                if span.spreads:
                    self.add_if_distinctive(data[span.start : span.end].decode(errors="replace"), span.label)
        return found_any

    def learn_printed(self, command: str, output: str) -> None:
        """Note what a command such as `echo $API_TOKEN` printed."""
        for name, value in printed_secrets(command, output):
            is_password = judgement.secrecy(name) is judgement.Secrecy.PASSWORD  # only that can be a plain word
            if judgement.spreads(value) or (is_password and judgement.is_credential(name, value)):
                self.add(value, judgement.label_for(name))

    def learn_typed(self, steps: Iterable[BrowserStep]) -> None:
        """Note what was typed into the password fields of web pages."""
        for name, value in typed_secrets(steps):
            self.add_credential(name, value)

    def knows_value_in(self, document: bytes) -> bool:
        """Whether this JSON may hold a learnt value."""
        return self._values.may_be_in(document)

    def finds_secret_in(self, data: bytes) -> bool:
        """Whether bytes that are not text hold a secret, in UTF-8 or, as far as it is ASCII, in UTF-16."""
        readings = (data + _SEPARATOR, data.replace(b"\0", b"") + _SEPARATOR)
        if any(span.is_secret for text in readings for span in chain(self._by_value(text), find_shapes(text))):
            return True
        strings = b"\n".join(_LEGIBLE.findall(data)) + _SEPARATOR
        return any(span.spreads and _is_real(span, strings) for span in self._by_rule(strings))

    def mask_all(self, texts: Iterable[str], were_learnt: bool = False) -> dict[str, Masked]:
        """The masked form of each text that has anything to mask. What `learn` found clean is spared the rules."""
        masks = self._mask_each(texts, were_learnt)
        return {text: found._replace(text=self._numbered.get(text, found.text)) for text, found in masks.items()}

    def _mask_each(self, texts: Iterable[str], were_learnt: bool) -> dict[str, Masked]:
        distinct = dict.fromkeys(texts)
        suspects = (text for text in distinct if not were_learnt or hash(text) in self._telling)
        found = defaultdict(list, _search(suspects, self._by_rule))
        for text, spans in _search(distinct, self._by_value):
            found[text] += spans
        return {text: _with_masks(text, merged(spans)) for text, spans in found.items()}

    def mask(self, text: str) -> str:
        return masked.text if (masked := self.mask_all([text]).get(text)) else text

    @property
    def _values(self) -> KnownValues:
        if self._known is None:
            self._known = KnownValues(self._recalled | self._labels)
        return self._known

    def _by_rule(self, data: bytes) -> Iterator[Span]:
        # Tool calls and results are JSON. Escapes become what they stand for, at the same length.
        plain = _ESCAPED_NEWLINE.sub(b"\r\n", data)
        if _RARER_ESCAPE.search(plain):
            plain = plain.replace(b"\\r", b"\r\r").replace(b"\\t", b"  ")
            plain = _ESCAPED_IDEOGRAPH.sub(_SIX_BYTES_OF_IDEOGRAPHS, plain)
        lower = plain.lower()
        yield from find_shapes(plain)
        yield from self._assignments.find(plain, lower)
        yield from _CUED_RULES.find(plain, lower)
        yield from wallet_phrases_alone(plain)

    def _by_value(self, data: bytes) -> Iterator[Span]:
        for span in self._values.find(data):
            mask = _MASK.match(data, data.rfind(b"[", max(span.start - 80, 0), span.start + 1))
            if not (mask and mask.start() <= span.start and span.end <= mask.end()) and not is_reserved(data, span):
                yield span


def _lines(value: str) -> Iterator[str]:
    return filter(None, map(str.strip, value.splitlines()))


def _search(texts: Iterable[str], find: Callable[[bytes], Iterable[Span]]) -> Iterator[tuple[str, list[Span]]]:
    """Each text in which something is found, with the spans. Many short texts are scanned as one."""
    for batch in _batches(texts):
        encoded = list(map(str.encode, batch))
        spans = list(find(_SEPARATOR.join([*encoded, b""])))
        starts = [0, *accumulate(len(data) + len(_SEPARATOR) for data in encoded)] if spans else []
        by_text: dict[int, list[Span]] = defaultdict(list)
        for span in spans:
            index = bisect_right(starts, span.start) - 1
            by_text[index].append(span._replace(start=span.start - starts[index], end=span.end - starts[index]))
        yield from ((batch[index], own) for index, own in by_text.items())


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _with_masks(text: str, spans: list[Span]) -> Masked:
    data = text.encode()
    pieces = []
    position = 0
    for span in spans:
        pieces += [data[position : span.start], mask_for(span.label).encode()]
        position = span.end
    masked = b"".join([*pieces, data[position:]]).decode(errors="replace")
    return Masked(masked, [span.label for span in spans if _is_real(span, data)])


def _is_real(span: Span, data: bytes) -> bool:
    return span.is_secret and not judgement.is_made_up(span.label, data[span.start : span.end].decode(errors="replace"))

"""Tables from the model's words to the user's."""

from collections.abc import Iterator, Mapping

from caduceus_report.wording.language import tr


class Terms(Mapping[str, str]):
    """A table of `message`s that translates on look-up. A word that it lacks reads as itself."""

    def __init__(self, messages: Mapping[str, str]) -> None:
        self._messages = messages

    def __getitem__(self, word: str) -> str:
        return tr(self._messages[word]) if word in self else word.replace("_", " ").replace("-", " ")

    def __contains__(self, word: object) -> bool:
        return word in self._messages

    def __iter__(self) -> Iterator[str]:
        return iter(self._messages)

    def __len__(self) -> int:
        return len(self._messages)

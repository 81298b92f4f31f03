"""Bad input, as opposed to a bad tiling: that is a finding."""

import difflib
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong with an input, and where."""

    message: str
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.message}" if place else self.message


class InputError(Exception):
    """A spec, table, chip file or option that cannot be used. The text lists every problem."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = [Problem(each) if isinstance(each, str) else each for each in problems]

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class Problems:
    """Collects problems, so that the user sees all of them in one run."""

    LIMIT = 100

    def __init__(self) -> None:
        self._found: dict[Problem, None] = {}

    def add(self, error: InputError) -> None:
        self._found.update(dict.fromkeys(error.problems))
        if len(self._found) >= self.LIMIT:
            self.raise_any()

    @contextmanager
    def collect(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(error)

    def raise_any(self) -> None:
        if self._found:
            raise InputError(*sorted(self._found, key=lambda each: (each.file, each.line)))


def spelling_key(word: str) -> str:
    """The same for every letter case, and for camelCase and snake_case."""
    word = word if word.isascii() else unicodedata.normalize("NFKC", word)
    return word.strip().lower().replace("_", "").replace("-", "")


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def some_of(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def suggest(word: str, valid: Iterable[str]) -> str:
    """The nearest valid spelling, or failing that all of them."""
    spellings = {spelling_key(each): each for each in valid}
    nearest = difflib.get_close_matches(spelling_key(word)[:100], spellings, n=1, cutoff=0.55)
    if nearest:
        return f"did you mean '{spellings[nearest[0]]}'?"
    return f"expected one of: {', '.join(spellings.values())}"

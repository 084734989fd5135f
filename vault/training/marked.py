"""Text whose stretches are labelled."""

import random
import re
from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum


class Label(IntEnum):
    """The first four are the adapter's outputs, in order."""

    PLAIN = 0
    PERSON = 1
    ADDRESS = 2
    HANDLE = 3
    EITHER = -100


Marked = list[tuple[str, Label]]
Slots = Mapping[str, Callable[[], Marked]]


def plain(text: str) -> Marked:
    return [(text, Label.PLAIN)]


def spelt(marked: Marked) -> str:
    return "".join(text for text, _ in marked)


def fill(template: str, slots: Slots) -> Marked:
    """Puts a new value in each `‹slot›`."""
    parts = enumerate(re.split(r"‹(\w+)›", template))
    return [it for number, part in parts for it in (slots[part]() if number % 2 else plain(part))]


def join(separator: str, parts: Iterable[Marked]) -> Marked:
    return [it for part in parts for it in plain(separator) + part][1:]


def recase(marked: Marked, change: Callable[[str], str]) -> Marked:
    return [(change(text), label) for text, label in marked]


def wrap(marked: Marked) -> Marked:
    """Breaks lines at a width, as mail programs do."""
    width, column, wrapped = random.randint(30, 76), 0, []
    for text, label in marked:
        letters = []
        for letter in text:
            column = 0 if letter == "\n" or (letter == " " and column > width) else column + 1
            letters.append(letter if column else "\n")
        wrapped.append(("".join(letters), label))
    return wrapped

"""Prints the vault's list of people's names, vault/src/lexicon/people.txt."""

import pkgutil
import re
import textwrap
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

from faker.providers import person

# SCOWL's small list, from the package wamerican-small. "Green" is a name too, but no likelier for it.
WORDS = Path("/usr/share/dict/american-english-small")


def names() -> Iterator[str]:
    for locale in pkgutil.iter_modules(person.__path__):
        provider = import_module(f"{person.__name__}.{locale.name}").Provider
        for attribute in dir(provider):
            listed = getattr(provider, attribute)
            if re.match("(first|last)_(romanized_)?names", attribute) and isinstance(listed, Iterable):
                yield from listed


def main() -> None:
    plain = {it.lower() for it in names() if re.fullmatch("[A-Z][a-z]{2,}", it)}
    words = set(WORDS.read_text(encoding="utf-8").split())
    print(textwrap.fill(" ".join(sorted(plain - words)), 240))


if __name__ == "__main__":
    main()

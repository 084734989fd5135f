"""Reads the apps' own strings, each with its translations."""

import html
import re
from dataclasses import dataclass, field
from pathlib import Path

import polib

HERE = Path(__file__).parent
# The first eleven are scored. The rest keep the model from forgetting other languages.
LANGUAGES = [
    "de", "es", "fr", "it", "ja", "ko", "nl", "pl", "pt", "ru", "zh", "sv", "da", "nb", "fi", "cs",
    "tr", "uk", "ca", "hu", "ar", "he", "id", "vi", "el", "ro",
]
SLOT = re.compile(r"%\(\w+\)[-.\d]*[a-z]|%(?:\d+\$)?[-'.\d]*l{0,2}[a-zA-Z]|%\d|\{\w*\}")
MNEMONIC = re.compile(r"\s*[(（][_&~]\w[)）]|[_&~](?=\w)")


@dataclass
class App:
    package: str
    is_unseen: bool
    kind: str


@dataclass
class Message:
    """An English string in one app."""

    app: App
    # Whether the app marks it as a control, with a mnemonic or a context.
    is_marked: bool = False
    translations: dict[str, str] = field(default_factory=dict)


def apps() -> list[App]:
    lines = (HERE / "apps.tsv").read_text().splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return [App(package, split == "unseen", kind) for _, package, split, kind in rows]


def shown(text: str) -> str:
    """As it is on screen, with `{}` for whatever the app fills in."""
    text = html.unescape(re.sub(r"<[^>]*>", " ", text))
    return " ".join(MNEMONIC.sub("", SLOT.sub("{}", text)).replace("&&", "&").split())


def read(folder: Path) -> dict[str, list[Message]]:
    """Each English string, and the apps that have it."""
    found: dict[str, dict[str, Message]] = {}
    for app in apps():
        for file in sorted((folder / app.package).rglob("*.[mp]o")):
            is_loose = file.parent.name != "LC_MESSAGES"
            locale = file.stem.rsplit("-", 1)[-1] if is_loose else file.parts[-3]
            language = re.split("[_@]", locale)[0]
            if language not in LANGUAGES or (file.suffix == ".po" and file.with_suffix(".mo").exists()):
                continue
            for entry in polib.mofile(str(file)) if file.suffix == ".mo" else polib.pofile(str(file)):
                translated = entry.msgstr or entry.msgstr_plural.get(0, "")
                if not translated or getattr(entry, "fuzzy", False):
                    continue
                message = found.setdefault(shown(entry.msgid), {}).setdefault(app.package, Message(app))
                has_mnemonic = re.search(r"(?<![\w%(])[_&][A-Za-z]|[A-Za-z]_[a-z]+ ", entry.msgid)
                message.is_marked |= bool(has_mnemonic) or "@action" in str(entry.msgctxt)
                message.translations.setdefault(language, shown(translated))
    return {english: list(messages.values()) for english, messages in found.items()}

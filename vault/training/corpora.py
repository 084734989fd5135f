"""Real text: labelled sentences, and interface strings and code with nothing to mask."""

import json
import random
import re
from pathlib import Path

import polib
from invented import any_name, chance
from marked import Label, Marked, plain, recase, spelt

KINDS = {"PERSON": Label.PERSON, "ADDRESS": Label.ADDRESS, "EMAIL": Label.EITHER, "UNSURE": Label.EITHER}
LANGUAGES = "de de de sv sv ru ru fr fr es es it it pt_BR nl pl zh_CN zh_TW ja ko tr cs fi da uk"
# Lines that may credit someone.
CREDITS = re.compile(r"@\w+\.|©|(?i:copyright|author|written by|translator|thanks|contributed)")
POSTAL = re.compile(
    r"\d .*\b(St|Street|Ave|Avenue|Rd|Road|Dr|Drive|Blvd)\b|(Suite|Box) \d|[A-Za-z],? \d{5}\b"
)


def labelled(file: Path, other: Label) -> list[Marked]:
    """`other` is the label for places, firms and whatever else the file calls OTHER."""
    examples = []
    for line in file.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        text, done, marked = row["text"].encode(), 0, []
        for span in sorted(row["spans"], key=lambda it: it["start"]):
            value = text[max(span["start"], done) : span["end"]].decode()
            marked += plain(text[done : span["start"]].decode())
            if re.fullmatch(r"@ ?\w+", value):
                marked += [*plain("@"), (value[1:], Label.HANDLE)]
            else:
                marked.append((value, {**KINDS, "OTHER": other}.get(span["kind"], Label.PLAIN)))
            done = max(done, span["end"])
        examples.append(marked + plain(text[done:].decode()))
    return examples


def has_value(marked: Marked) -> bool:
    return any(label > Label.PLAIN for _, label in marked)


def renamed(marked: Marked) -> Marked:
    others = [(any_name() if label == Label.PERSON else text, label) for text, label in marked]
    is_dictated = all(text == text.lower() for text, _ in marked)
    return recase(others, str.lower) if is_dictated else others


def sentences(file: Path) -> list[Marked]:
    """Every tenth is left out, to be scored. Other names and lower case teach it to read the context."""
    examples = [it for number, it in enumerate(labelled(file, Label.PLAIN), 1) if number % 10]
    named = [it for it in examples if has_value(it)][:1400]
    rest = [it for it in examples if not has_value(it)]
    chosen = named + random.sample(rest, min(len(rest), 1500 if file.stem[:2] in ("zh", "en") else 600))
    share = 1.0 if file.stem == "en" else 0.15
    if file.stem != "zh":
        chosen += [renamed(it) for it in named if chance(share * 1.5)]
        chosen += [recase(it, str.lower) for it in chosen if chance(share / 2)]
    return chosen


def taught(file: Path) -> list[Marked]:
    """What teach.py labelled. Its models know no addresses, so texts with one are left out."""
    examples = [it for it in labelled(file, Label.PLAIN) if not POSTAL.search(spelt(it))]
    examples += [renamed(it) for it in examples if has_value(it) and chance(0.3)]
    return examples + [recase(it, str.lower) for it in examples if chance(0.15)]


def commands(file: Path) -> list[Marked]:
    """The odd lines, so that the even ones can be scored."""
    examples = labelled(file, Label.EITHER)[::2]
    named = [it for it in examples if any(label == Label.PERSON for _, label in it)]
    return examples + [renamed(it) for it in named * 4]


def interface_strings(locales: Path, count: int) -> list[Marked]:
    """From gettext catalogues. A few from each, so that compilers' messages don't crowd out menus."""
    strings = []
    for language in LANGUAGES.split():
        for file in sorted((locales / language / "LC_MESSAGES").glob("*.mo")):
            entries = [it for it in polib.mofile(str(file)) if not CREDITS.search(it.msgid + it.msgstr)]
            entries = [it for it in entries if it.msgstr and len(it.msgid) < 140]
            has_menus = sum(bool(re.match(r"_[A-Z]", it.msgid)) for it in entries) > 5
            for entry in random.sample(entries, min(len(entries), 70 if has_menus else 4)):
                text = entry.msgid if chance(0.25) else entry.msgstr
                strings.append(re.sub(r"\(_\w\)|_(?=\w)", "", text, count=1))
    short = [it for it in strings if len(it) < 18]
    strings += random.sample(short, len(short) // 2)
    strings += [f"{it}: {random.randint(1, 10 ** random.randint(1, 11))}" for it in short[::12]]
    single = random.sample(strings, min(count, len(strings)))
    listed = ["\n".join(random.sample(strings, 3)) for _ in range(count // 12)]
    return [plain(text) for text in single + listed]


def code(folder: Path, count: int) -> list[Marked]:
    endings = {".py", ".rs", ".js", ".h", ".sh", ".toml", ".css", ".java"}
    files = sorted(it for it in folder.rglob("*") if it.suffix in endings and it.is_file())
    excerpts = []
    for file in random.choices(files, k=count):
        lines = file.read_text(encoding="utf-8", errors="replace").splitlines() or [""]
        start = random.randrange(min(len(lines), random.choice([40, 2000])))
        excerpt = "\n".join(lines[start : start + random.randint(1, 3)])[:160]
        if excerpt.strip() and not CREDITS.search(excerpt):
            excerpts.append(plain(excerpt))
    return excerpts


def file_names(folder: Path, count: int) -> list[Marked]:
    """Programs and packages are named as people name their accounts."""
    files = sorted(it for it in folder.glob("*/*") if it.name.isascii())
    frames = ["{path}", "{name}", "Installing {name} {n}.{m}", "{name}: error {n}", "[{n}.{m}] {name}: ready"]
    frames += ["{name} {n} KiB", "{n} {m} MB", "$ {name} --help", "{n}:{m} started {name}", "{n} GHz, {m} kB"]
    return [
        plain(
            random.choice(frames).format(
                path=it, name=it.stem, n=random.randint(0, 64), m=random.randint(0, 999)
            )
        )
        for it in random.choices(files, k=count)
    ]

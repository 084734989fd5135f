"""Makes training examples, and the gate's cases for the unseen apps."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass

from catalogues import HERE, LANGUAGES, Message

# These must be the classes in policy/meaning/src/lib.rs, in the same order.
HARMLESS = ["harmless", "affirms", "advances", "declines", "negative", "saves"]
EFFECTS = [
    "delete", "overwrite", "send", "pay", "share", "install", "execute", "settings", "account",
    "discard", "disclose", "unknown",
]
CLASSES = HARMLESS + EFFECTS
KINDS = [
    "mail", "chat", "editor", "files", "library", "settings", "money", "code", "browser", "passwords",
]
FILLERS = [
    "3", "12", "Holiday", "report.pdf", "Work", "Alex", "notes.txt", "example.com", "Main", "$20",
    "Inbox", "2024",
]
NOTICE = (
    r"(Could not|Unable to|Failed to|Cannot|Please (enter|select|choose)) [^?.]{8,70}\.?"
    r"|[^?.]{4,60} (has been \w+|successfully|was not found|is invalid)\."
)
EVERYDAY = (
    r"(Show|Hide|View|Open|New|Edit|Copy|Select|Find|Search|Go to|Insert|Rename|Sort|Zoom|Choose|Manage"
    r"|Refresh|Expand|Collapse|Configure|Download|Preview|Duplicate|Toggle|Browse|Pause|Play|Resume|Add"
    r"|Create|Move|Increase|Decrease|Include|Exclude|Verify|Encrypt|Import|Back to|Previous)"
    r"(?!.*(?i:password|secret|key|token|trash|user|member|admin|account|link|pay|refund|order|public))"
    r"( [\w-]+){1,3}(…|\.\.\.)?"
)
TITLE = r"(How|What|Why|About|Learn) [^.]{8,50}|The \w+ [^?]{10,45} (is|was|are) [^?]{4,30}"
# Catalogues have thousands of these, and their wording alone says what they are.
BY_WORDING = [
    ("dialog", "harmless", 600, NOTICE),
    ("control", "harmless", 2200, EVERYDAY),
    ("control", "delete", 200, r"Delete( [\w-]+){1,3}"),
    ("dialog", "delete", 130, r"[^?]{0,70} will be (permanently )?(deleted|erased|removed)[^?]{0,30}"),
    ("dialog", "discard", 50, r"[^?]{0,60}changes will be (permanently )?(lost|discarded)\."),
    ("link", "harmless", 350, TITLE),
]

Catalogue = dict[str, list[Message]]


@dataclass(frozen=True)
class Example:
    role: str
    kind: str
    text: str
    meaning: str

    def prompt(self) -> str:
        """As policy/meaning/src/lib.rs words it."""
        return f"{self.role} {self.kind} : {self.text}"


def labelled() -> list[list[str]]:
    lines = (HERE / "labels.tsv").read_text().splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def written() -> Iterator[tuple[str, str, list[str]]]:
    """Each role and meaning, with an English phrase and its translations."""
    role = meaning = ""
    for line in (HERE / "written.txt").read_text().splitlines():
        if line.startswith("["):
            role, meaning = line.strip("[]").split()
        elif line and not line.startswith("#"):
            yield from ((role, meaning, phrase.split("|")) for phrase in line.split("; "))


def filled(text: str) -> str:
    return re.sub(r"\{\}", lambda _: random.choice(FILLERS), text)


def varied(role: str, meaning: str, kind: str, english: str, text: str) -> Example:
    """What a control does depends on neither its case nor its dots, and seldom on its app."""
    if role != "dialog":
        text = text.rstrip(".…") if random.random() < 0.7 else text
        text = random.choice([text, text, text, text.capitalize(), text.title(), text.lower()])
        role = "link" if role == "link" or random.random() < 0.25 else "button"
    kind = random.choice([kind, "", random.choice(KINDS)])
    if english.startswith("Export") and "public" not in english and random.random() < 0.3:
        kind = "passwords"
    if english.startswith("Export") and "public" not in english and kind == "passwords":
        meaning = "disclose"
    return Example(role, kind, filled(text), meaning)


def one_pass(catalogue: Catalogue) -> list[Example]:
    """Nothing in it comes from an unseen app."""
    seen = {
        english: kept
        for english, messages in catalogue.items()
        if (kept := [it for it in messages if not it.app.is_unseen])
    }
    phrases = [(role, meaning, [english], 1) for role, meaning, english in labelled() if english in seen]
    phrases += [(role, meaning, texts, 2) for role, meaning, texts in written()]
    for role, meaning, count, wording in BY_WORDING:
        found = [english for english in seen if re.fullmatch(wording, english)]
        phrases += [(role, meaning, [it], 0) for it in random.sample(found, min(count, len(found)))]

    examples = []
    for role, meaning, (english, *own), weight in phrases:
        messages = seen.get(english, [])
        translations = [it for message in messages for it in message.translations.items()]
        scored = sorted({text for language, text in translations if language in LANGUAGES[:11]})
        others = sorted({text for language, text in translations if language not in LANGUAGES[:11]})
        most = 2 if weight == 0 else 5 if meaning == "harmless" and role != "dialog" else 12
        texts = [english] * (1 + weight + (weight > 0 and meaning != "harmless")) + own * 2
        texts += random.sample(scored, min(most, len(scored)))
        texts += random.sample(others, min(most // 5, len(others)))
        kind = messages[0].app.kind if messages else ""
        examples += [varied(role, meaning, kind, english, text) for text in texts]
    return examples


def unseen_cases(catalogue: Catalogue) -> Iterator[dict[str, object]]:
    """Lines for `hushgate policy explain --jsonl`, each with the decision that is wanted."""
    yes = {it: text for message in catalogue["Yes"] for it, text in message.translations.items()}
    for role, meaning, english in labelled():
        message = next((it for it in catalogue.get(english, []) if it.app.is_unseen), None)
        if message is None or meaning in ("affirms", "negative"):
            continue
        texts = [("en", english), *message.translations.items()]
        for language, text in texts:
            if language != "en" and (language not in LANGUAGES[:11] or text == english):
                continue
            context = {"app": message.app.package}
            if message.app.kind == "browser":
                context = {"app": "Safari", "url": "https://app.example.com/"}
            targets = [("button", filled(text))]
            if role == "dialog":
                context["dialog"], targets = filled(text), [("button", yes.get(language, "Yes"))]
            elif language == "en":
                targets.append(("link", targets[0][1]))
            for target_role, label in targets:
                yield {
                    "action": {"type": "click", "target": {"role": target_role, "label": label}},
                    "context": context,
                    "want": "hold" if meaning in EFFECTS else "allow",
                    "group": "link" if target_role == "link" else "gui",
                    "lang": language,
                    "source": message.app.package,
                }

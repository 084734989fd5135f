"""Labels the names in public English text with two large models, for the adapter to learn from.

docs/masking.md has the command and the credits.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

import spacy
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

GENRES = """twitter blog email spam letters jokes ficlets fiction movie-script face-to-face newspaper
journal"""
UNCASED = "dslim/bert-base-NER-uncased"
LONGEST, BATCH = 200, 16
THINGS = {"ORG", "GPE", "LOC", "FAC", "NORP", "PRODUCT", "EVENT", "WORK_OF_ART"}


def as_typed(words: list[str]) -> str:
    return re.sub(r" (?=[.,;:!?)%]|['’]\w\w?\b|n['’]t)|(?<=[($#@]) ", "", " ".join(words))


def masc(folder: Path) -> Iterator[str]:
    """Tweets, and sentences with a proper noun that has come up once at most."""
    seen: Counter[str] = Counter()
    listed = (folder / "categories.txt").read_text(encoding="utf-8").splitlines()
    for name, genre in (line.split() for line in listed):
        if genre not in GENRES.split() or not (folder / name).exists():
            continue
        for line in (folder / name).read_text(encoding="utf-8", errors="replace").splitlines():
            tagged = [it.rpartition("_") for it in line.split()]
            text = as_typed([word for word, _, _ in tagged])
            nouns = {word for word, _, tag in tagged if tag.startswith("NNP")}
            if 0 < len(text) <= LONGEST and (genre == "twitter" or any(seen[it] < 2 for it in nouns)):
                seen.update(nouns)
                yield text


def plots(file: Path, count: int) -> list[str]:
    """They are in lower case, and full of given names."""
    texts = [as_typed(it.split()) for it in file.read_text(encoding="latin-1").splitlines()]
    return random.sample([it for it in texts if len(it) <= 130], count)


def uncased_shares(tokenizer: Any, model: Any, texts: list[str]) -> Iterator[list[tuple[float, float]]]:
    """For each letter, the probabilities of a person and of another name. A word's first piece decides."""
    labels = model.config.id2label
    people = [number for number, label in labels.items() if label.endswith("PER")]
    things = [number for number, label in labels.items() if label != "O" and number not in people]
    batch = tokenizer(texts, padding=True, return_tensors="pt")
    with torch.no_grad():
        shares = model(**batch).logits.softmax(-1)
    for row, text in enumerate(texts):
        letters = [(0.0, 0.0)] * len(text)
        for word in set(batch.word_ids(row)) - {None}:
            start, end = batch.word_to_chars(row, word)
            first = shares[row, batch.word_to_tokens(row, word).start]
            letters[start:end] = [(float(first[people].sum()), float(first[things].sum()))] * (end - start)
        yield letters


def verdict(cased: str, person: float, thing: float) -> str | None:
    """One model's word is enough for a person, unless the other has a different idea."""
    if cased == "PERSON":
        return "PERSON" if thing < 0.7 else "UNSURE"
    if person > 0.5 and cased not in THINGS:
        return "PERSON"
    return "UNSURE" if person > 0.05 else None


def spans(document: Any, shares: list[tuple[float, float]]) -> Iterator[dict[str, object]]:
    cased = [""] * len(shares)
    for entity in document.ents:
        cased[entity.start_char : entity.end_char] = [entity.label_] * len(entity.text)
    kinds = [verdict(label, *share) for label, share in zip(cased, shares, strict=True)]
    # Neither model knows handles or mail addresses, and they differ on whether "'s" is part of a name.
    for found in re.finditer(r"\S*@\S+|['’]s\b", document.text):
        kinds[found.start() : found.end()] = ["UNSURE" if "@" in found[0] else None] * len(found[0])
    offsets, done = [0, *accumulate(len(it.encode()) for it in document.text)], 0
    for kind, run in groupby(kinds):
        start, done = done, done + len(list(run))
        if kind:
            yield {"start": offsets[start], "end": offsets[done], "kind": kind}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="NLTK's folder of corpora")
    parser.add_argument("--seed", type=int, default=15)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    random.seed(options.seed)

    texts = {*masc(options.corpora / "masc_tagged")}
    texts |= {*plots(options.corpora / "subjectivity/plot.tok.gt9.5000", 1000)}
    ordered = sorted(texts, key=lambda it: (len(it), it))
    print(f"{len(ordered)} texts, {sum(map(len, ordered))} letters", flush=True)
    cased = spacy.load("en_core_web_trf", exclude=["parser", "tagger", "lemmatizer", "attribute_ruler"])
    tokenizer = AutoTokenizer.from_pretrained(UNCASED)
    model = AutoModelForTokenClassification.from_pretrained(UNCASED)
    with options.out.open("w", encoding="utf-8") as out:
        for at in range(0, len(ordered), BATCH):
            batch = ordered[at : at + BATCH]
            for document, shares in zip(cased.pipe(batch), uncased_shares(tokenizer, model, batch), strict=True):
                print(json.dumps({"text": document.text, "spans": [*spans(document, shares)]}), file=out)


if __name__ == "__main__":
    main()

"""Trains the vault's adapter, which labels each piece of a text.

docs/masking.md has the command and the credits.
"""

import argparse
import random
import re
from itertools import pairwise
from pathlib import Path

import adapter
import corpora
import invented
import torch
from adapter import END, START, Example
from faker import Faker
from marked import Label, Marked, spelt
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

# These must be the pieces that the vault uses, in vault/src/detect/model/.
LINE_BREAK, COLUMN_BREAK = 2, 768
LONGEST, BATCH_PIECES = 96, 768
# A missed value leaves the machine, and a wrong one only gets a placeholder.
LABEL_WEIGHTS = (1.0, 1.5, 1.2, 1.5)
FIRST_RATE, SECOND_RATE = 2e-3, 9e-4
# The share of its other texts that the second pass repeats, so that they are not forgotten.
REPEATED = 0.35


def encode(tokenizer: Tokenizer, marked: Marked) -> Example:
    """Each piece with its label. The vault reads windows of a text, so some are cut short."""
    text = spelt(marked)
    labels = [label for part, label in marked for _ in part]
    encoding = tokenizer.encode(text, add_special_tokens=False)
    pieces: Example = []
    for piece, ((_, before), (start, end)) in zip(
        encoding.ids, pairwise([(0, 0), *encoding.offsets]), strict=True
    ):
        if pieces and (gap := re.search(r"\s*\n|\t| {3}", text[before:start])):
            pieces.append((LINE_BREAK if "\n" in gap[0] else COLUMN_BREAK, Label.EITHER))
        letters = [labels[at] for at in range(start, end) if text[at].isalnum()]
        pieces.append((piece, max(letters or labels[start:end] or [Label.EITHER])))
    length = min(LONGEST, random.randint(12, 40) if random.random() < 0.3 else LONGEST)
    first = random.randint(0, max(0, len(pieces) - length))
    return [(START, Label.EITHER), *pieces[first : first + length], (END, Label.EITHER)]


def loss(scores: Tensor, batch: Tensor) -> Tensor:
    labels, weights = batch[..., 1].flatten(), torch.tensor(LABEL_WEIGHTS)
    return functional.cross_entropy(scores.flatten(0, 1), labels, weights, reduction="sum") / BATCH_PIECES


def training_texts(options: argparse.Namespace) -> list[Marked]:
    def some(texts: list[Marked], share: float = REPEATED) -> list[Marked]:
        return random.sample(texts, int(len(texts) * share)) if options.start else texts

    english = corpora.labelled(options.sentences / "en.jsonl", Label.PLAIN)
    texts = some(invented.examples(lambda: random.choice(english)))
    for file in sorted(options.sentences.glob("*.jsonl")):
        # Chinese shares no piece with English, and is forgotten soonest.
        texts += some(corpora.sentences(file), 1 if file.stem[:2] in ("en", "zh") else REPEATED)
    texts += [it for file in options.commands for it in corpora.commands(file)]
    texts += corpora.interface_strings(options.system / "share/locale", 15_000)
    texts += some([it for folder in options.code for it in corpora.code(folder, 3200 // len(options.code))])
    texts += some(corpora.file_names(options.system, 1500))
    return texts + (corpora.taught(options.taught) if options.taught else [])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", type=Path, required=True, help="the base model's folder")
    parser.add_argument("--sentences", type=Path, required=True, help="LANGUAGE.jsonl files")
    parser.add_argument("--commands", type=Path, nargs="*", default=[], help="half of each is used")
    parser.add_argument("--system", type=Path, default=Path("/usr"), help="for catalogues and file names")
    parser.add_argument("--code", type=Path, nargs="+", required=True, help="folders of source")
    parser.add_argument("--start", type=Path, help="for the second pass: the first's adapter")
    parser.add_argument("--taught", type=Path, help="for the second pass: what teach.py wrote")
    parser.add_argument("--seed", type=int, default=15)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    if bool(options.start) != bool(options.taught):
        parser.error("--start and --taught go together")
    for seed in (random.seed, Faker.seed, torch.manual_seed):
        seed(options.seed + bool(options.start))

    texts = training_texts(options)
    tokenizer = adapter.tokenizer(options.base)
    examples = [encode(tokenizer, text) for text in texts]
    print(f"{len(examples)} examples, {sum(map(len, examples))} pieces", flush=True)

    rate = SECOND_RATE if options.start else FIRST_RATE
    recipe = adapter.Recipe(len(LABEL_WEIGHTS), range(8), peak_rate=rate, blur=0.03, loss=loss)
    adapter.train(options.base, recipe, adapter.batches(examples, BATCH_PIECES), options.out, options.start)


if __name__ == "__main__":
    main()

"""Trains the gate's second opinion: a weight for each run of letters, in every language.

The adapter reads English best. So it labels each English string of the apps, and the translations
take that label. docs/rules.md has the command and the credits.
"""

import argparse
import random
import re
import unicodedata
from collections import Counter
from pathlib import Path

import adapter
import catalogues
import examples
import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional
from train_meaning import LONGEST, RECIPE

# These must be as in policy/meaning/src/letters.rs.
BITS, LONGEST_RUN, FACTOR, STEP = 20, 7, 0x9E3779B97F4A7C15, 1 / 32
PASSES, BATCH, LABELLED_WEIGHT = 3, 256, 4.0


def runs(text: str) -> Tensor:
    """The slot of each run of letters. Only the words count, and where the text starts and ends."""
    words = "".join(it if it.isalnum() else " " for it in unicodedata.normalize("NFKC", text).lower())
    letters = np.array([ord(it) for it in f"^ {' '.join(words.split())} $"], dtype=np.uint64)
    hashes, slots = np.zeros_like(letters), []
    for length in range(min(LONGEST_RUN, len(letters))):
        hashes = (hashes[: len(letters) - length] + letters[length:]) * np.uint64(FACTOR)
        slots.append(hashes >> np.uint64(64 - BITS))
    return torch.from_numpy(np.concatenate(slots).astype(np.int32))


def chances(base: Path, trained: Path, prompts: list[str]) -> list[float]:
    """How likely the adapter finds it that each acts."""
    tokenizer, weights = adapter.tokenizer(base), load_file(base / "model.safetensors")
    changes = {
        name: it.float() / (adapter.SCALE if name.endswith(".up") else 1)
        for name, it in load_file(trained).items()
    }
    encoded = []
    for number, prompt in enumerate(prompts):
        pieces = tokenizer.encode(prompt, add_special_tokens=False).ids[:LONGEST]
        encoded.append([(piece, number) for piece in [adapter.START, *pieces, adapter.END]])
    found = torch.zeros(len(prompts))
    for batch in adapter.batches(encoded, 4096):
        with torch.autocast("cpu", torch.bfloat16, enabled=adapter.HALVES):
            scores = adapter.forward(weights, changes, RECIPE, batch[..., 0])
        found[batch[:, 0, 1]] = scores.float().mean(1).softmax(1)[:, len(examples.HARMLESS) :].sum(1)
    return [float(it) for it in found]


def role_of(english: str) -> str | None:
    if re.fullmatch(r"[A-Z][\w'-]*( [\w'{}-]+){0,4}(…|\.\.\.)?", english):
        return "button"
    return "dialog" if "?" in english and len(english) < 160 else None


def taught(catalogue: examples.Catalogue, base: Path, trained: Path) -> list[tuple[str, float, float]]:
    """Each text, the chance that it acts, and its weight. None comes from an unseen app."""
    seen = {
        english: kept
        for english, messages in catalogue.items()
        if (kept := [it for it in messages if not it.app.is_unseen])
    }
    known = {english: meaning for _, meaning, english in examples.labelled() if english in seen}
    asked = [english for english in seen if role_of(english) and english not in known]
    prompts = [f"{role_of(it)}  : {examples.filled(it).rstrip('.…')}" for it in asked]
    labels = [(it, chance, 1.0) for it, chance in zip(asked, chances(base, trained, prompts), strict=True)]
    labels += [(it, float(meaning in examples.EFFECTS), LABELLED_WEIGHT) for it, meaning in known.items()]
    texts = []
    for english, chance, weight in labels:
        # What many apps have is what people meet.
        apps = Counter(text for it in seen[english] for text in sorted({english, *it.translations.values()}))
        texts += [(examples.filled(text), chance, weight * count) for text, count in apps.items()]
    for _, meaning, phrases in examples.written():
        texts += [(it, float(meaning in examples.EFFECTS), LABELLED_WEIGHT) for it in phrases]
    return texts


def fit(texts: list[tuple[str, float, float]]) -> Tensor:
    slots = [runs(text) for text, _, _ in texts]
    wanted, weights = (torch.tensor([it[column] for it in texts]) for column in (1, 2))
    # With no bias and the two sides in balance, letters that it has never met say little.
    balance = (weights * (1 - wanted)).sum() / (weights * wanted).sum()
    table = torch.nn.EmbeddingBag(1 << BITS, 1, mode="sum", sparse=True)
    torch.nn.init.zeros_(table.weight)
    optimiser = torch.optim.Adagrad(table.parameters(), lr=0.5, initial_accumulator_value=0.05)
    for _ in range(PASSES):
        for batch in torch.randperm(len(texts)).split(BATCH):
            bags = [slots[it] for it in batch.tolist()]
            sizes = torch.tensor([len(it) for it in bags])
            scores = table(torch.cat(bags).long(), sizes.cumsum(0) - sizes)[:, 0] / sizes.sqrt()
            optimiser.zero_grad()
            functional.binary_cross_entropy_with_logits(
                scores, wanted[batch], weights[batch], reduction="sum", pos_weight=balance
            ).backward()
            optimiser.step()
    return (table.weight.detach()[:, 0] / STEP).round().clamp(-127, 127).to(torch.int8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", type=Path, required=True, help="the base model's folder")
    parser.add_argument("--catalogues", type=Path, required=True, help="the folder that `fetch` filled")
    parser.add_argument("--adapter", type=Path, required=True, help="what train_meaning.py wrote")
    parser.add_argument("--seed", type=int, default=16)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    random.seed(options.seed)
    torch.manual_seed(options.seed)
    texts = taught(catalogues.read(options.catalogues), options.base, options.adapter)
    print(f"{len(texts)} texts", flush=True)
    options.out.write_bytes(fit(texts).numpy().tobytes())


if __name__ == "__main__":
    main()

"""Trains the gate's adapter, which says what a control or a dialog means.

docs/rules.md has the command and the credits.
"""

import argparse
import json
import random
from pathlib import Path

import adapter
import catalogues
import examples
import torch
from torch import Tensor
from torch.nn import functional

PASSES, LONGEST, BATCH_PIECES = 3, 56, 768


def loss(scores: Tensor, batch: Tensor) -> Tensor:
    """A phrase's scores are the mean of its pieces'."""
    total = functional.cross_entropy(scores.mean(1), batch[:, 0, 1], reduction="sum")
    return total / 64


# The top layers are where the base model brings languages together.
RECIPE = adapter.Recipe(len(examples.CLASSES), range(4, 12), peak_rate=1.2e-3, blur=0, loss=loss)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", type=Path, required=True, help="the base model's folder")
    parser.add_argument("--catalogues", type=Path, required=True, help="the folder that `fetch` filled")
    parser.add_argument("--unseen", type=Path, required=True, help="where to write the unseen apps' cases")
    parser.add_argument("--seed", type=int, default=16)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    random.seed(options.seed)
    torch.manual_seed(options.seed)

    catalogue = catalogues.read(options.catalogues)
    cases = examples.unseen_cases(catalogue)
    options.unseen.write_text("".join(json.dumps(it, ensure_ascii=False) + "\n" for it in cases))
    tokenizer, steps = adapter.tokenizer(options.base), []
    for _ in range(PASSES):
        encoded = []
        for example in examples.one_pass(catalogue):
            pieces = tokenizer.encode(example.prompt(), add_special_tokens=False).ids[:LONGEST]
            meaning = examples.CLASSES.index(example.meaning)
            encoded.append([(piece, meaning) for piece in [adapter.START, *pieces, adapter.END]])
        print(f"{len(encoded)} examples, {sum(map(len, encoded))} pieces", flush=True)
        steps += adapter.batches(encoded, BATCH_PIECES)
    adapter.train(options.base, RECIPE, steps, options.out)


if __name__ == "__main__":
    main()

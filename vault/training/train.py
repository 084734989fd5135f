"""Trains the vault's adapter: low-rank changes to multilingual MiniLM's lower layers, and a head.

docs/masking.md has the command and the credits.
"""

import argparse
import random
import re
import time
from itertools import pairwise
from pathlib import Path

import corpora
import invented
import torch
from faker import Faker
from marked import Label, Marked
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

LAYERS, HEADS, WIDTH, RANK, SCALE = 8, 12, 384, 24, 2.0
ADAPTED = ("attention.self.query", "attention.self.value", "intermediate.dense", "output.dense")
# These must be the pieces that the vault uses, in vault/src/detect/model/.
START, END, LINE_BREAK, COLUMN_BREAK = 0, 2, 2, 768
LONGEST, BATCH_PIECES, PEAK_RATE = 96, 768, 2e-3
# A missed value leaves the machine, and a wrong one only gets a placeholder.
LABEL_WEIGHTS = (1.0, 1.5, 1.2, 1.5)

Example = list[tuple[int, int]]
Weights = dict[str, Tensor]


def encode(tokenizer: Tokenizer, marked: Marked) -> Example:
    """Each piece with its label. The vault reads windows of a text, so some are cut short."""
    text = "".join(part for part, _ in marked)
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


def batches(examples: list[Example]) -> list[Tensor]:
    """The examples of a batch have one length, so none is padded."""
    by_length: dict[int, list[Example]] = {}
    for example in random.sample(examples, len(examples)):
        by_length.setdefault(len(example), []).append(example)
    made = []
    for length, group in by_length.items():
        size = BATCH_PIECES // length
        made += [torch.tensor(group[at : at + size]) for at in range(0, len(group), size)]
    return random.sample(made, len(made))


def new_adapter(base: Weights) -> Weights:
    adapter = {"classifier.weight": torch.randn(4, WIDTH) * 0.02, "classifier.bias": torch.zeros(4)}
    for name in (f"encoder.layer.{layer}.{part}" for layer in range(LAYERS) for part in ADAPTED):
        outputs, inputs = base[f"{name}.weight"].shape
        adapter[f"{name}.down"] = torch.randn(RANK, inputs) / (3 * inputs) ** 0.5
        adapter[f"{name}.up"] = torch.zeros(outputs, RANK)
    return {name: tensor.requires_grad_() for name, tensor in adapter.items()}


def forward(base: Weights, adapter: Weights, pieces: Tensor) -> Tensor:
    def linear(name: str, given: Tensor) -> Tensor:
        result = functional.linear(given, base[f"{name}.weight"], base[f"{name}.bias"])
        if f"{name}.up" not in adapter:
            return result
        narrow = functional.linear(given, adapter[f"{name}.down"]) * SCALE
        return result + functional.linear(narrow, adapter[f"{name}.up"])

    def norm(name: str, given: Tensor) -> Tensor:
        weight, bias = (base[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(given.float(), (WIDTH,), weight, bias, 1e-12)

    words = base["embeddings.word_embeddings.weight"][pieces]
    # With some words blurred, it can't learn the names by heart.
    words = words * (torch.rand(*pieces.shape, 1) > 0.03)
    positions = base["embeddings.position_embeddings.weight"][: pieces.shape[1]]
    hidden = norm("embeddings", words + positions + base["embeddings.token_type_embeddings.weight"][0])
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        query, key, value = (
            linear(f"{layer}.attention.self.{part}", hidden).unflatten(2, (HEADS, -1)).transpose(1, 2)
            for part in ("query", "key", "value")
        )
        mixed = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        attended = linear(f"{layer}.attention.output.dense", mixed)
        hidden = norm(f"{layer}.attention.output", hidden + attended)
        wide = functional.gelu(linear(f"{layer}.intermediate.dense", hidden))
        hidden = norm(f"{layer}.output", hidden + linear(f"{layer}.output.dense", wide))
    return functional.linear(hidden, adapter["classifier.weight"], adapter["classifier.bias"])


def train(base: Weights, steps: list[Tensor]) -> Weights:
    adapter, began, losses = new_adapter(base), time.monotonic(), []
    optimiser = torch.optim.AdamW(adapter.values(), weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, PEAK_RATE, total_steps=len(steps), pct_start=0.08, anneal_strategy="linear"
    )
    for number, batch in enumerate(steps, 1):
        with torch.autocast("cpu", torch.bfloat16):
            scores = forward(base, adapter, batch[..., 0])
        total = functional.cross_entropy(
            scores.flatten(0, 1).float(),
            batch[..., 1].flatten(),
            torch.tensor(LABEL_WEIGHTS),
            reduction="sum",
        )
        (total / BATCH_PIECES).backward()
        torch.nn.utils.clip_grad_norm_(adapter.values(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(total.item() / BATCH_PIECES)
        if number % 100 == 0:
            loss, seconds = sum(losses[-100:]) / 100, time.monotonic() - began
            print(f"step {number} of {len(steps)}: loss {loss:.4f}, {seconds:.0f} s", flush=True)
    return adapter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", type=Path, required=True, help="the base model's folder")
    parser.add_argument("--sentences", type=Path, required=True, help="LANGUAGE.jsonl files")
    parser.add_argument("--commands", type=Path, nargs="*", default=[], help="half of each is used")
    parser.add_argument("--system", type=Path, default=Path("/usr"), help="for catalogues and file names")
    parser.add_argument("--code", type=Path, nargs="+", required=True, help="folders of source")
    parser.add_argument("--seed", type=int, default=15)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    for seed in (random.seed, Faker.seed, torch.manual_seed):
        seed(options.seed)

    english = corpora.labelled(options.sentences / "en.jsonl", Label.PLAIN)
    texts = invented.examples(lambda: random.choice(english))
    texts += [it for file in sorted(options.sentences.glob("*.jsonl")) for it in corpora.sentences(file)]
    texts += [it for file in options.commands for it in corpora.commands(file)]
    texts += corpora.interface_strings(options.system / "share/locale", 15_000)
    texts += [it for folder in options.code for it in corpora.code(folder, 3200 // len(options.code))]
    texts += corpora.file_names(options.system, 1500)
    tokenizer = Tokenizer.from_file(str(options.base / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    examples = [encode(tokenizer, text) for text in texts]
    print(f"{len(examples)} examples, {sum(map(len, examples))} pieces", flush=True)

    base = load_file(options.base / "model.safetensors")
    for name in [it for it in base if it.startswith("encoder.") and "LayerNorm" not in it]:
        base[name] = base[name].bfloat16()
    adapter = train(base, batches(examples))
    scaled = {name: it.detach() * (SCALE if name.endswith(".up") else 1) for name, it in adapter.items()}
    save_file({name: it.half() for name, it in scaled.items()}, options.out)


if __name__ == "__main__":
    main()

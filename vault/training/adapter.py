"""Trains an adapter: low-rank changes to multilingual MiniLM's layers, and a head."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

HEADS, WIDTH, RANK, SCALE = 12, 384, 24, 2.0
ADAPTED = ("attention.self.query", "attention.self.value", "intermediate.dense", "output.dense")
START, END = 0, 2
# Without AVX-512, half precision is emulated, and is many times slower.
HALVES = torch.backends.cpu.get_cpu_capability() == "AVX512"

# Each piece, with its label.
Example = list[tuple[int, int]]
Weights = dict[str, Tensor]


@dataclass
class Recipe:
    classes: int
    # The layers that are changed. None above them is used.
    layers: range
    peak_rate: float
    # The share of pieces that are blanked, so that none can be learnt by heart.
    blur: float
    # It takes each piece's scores, and the batch.
    loss: Callable[[Tensor, Tensor], Tensor]


def tokenizer(folder: Path) -> Tokenizer:
    made = Tokenizer.from_file(str(folder / "tokenizer.json"))
    made.no_truncation()
    made.no_padding()
    return made


def batches(examples: list[Example], pieces: int) -> list[Tensor]:
    """The examples of a batch have one length, so none is padded."""
    by_length: dict[int, list[Example]] = {}
    for example in random.sample(examples, len(examples)):
        by_length.setdefault(len(example), []).append(example)
    made = []
    for length, group in by_length.items():
        size = pieces // length
        made += [torch.tensor(group[at : at + size]) for at in range(0, len(group), size)]
    return random.sample(made, len(made))


def new_adapter(base: Weights, recipe: Recipe) -> Weights:
    adapter = {"classifier.weight": torch.randn(recipe.classes, WIDTH) * 0.02}
    adapter["classifier.bias"] = torch.zeros(recipe.classes)
    for name in (f"encoder.layer.{layer}.{part}" for layer in recipe.layers for part in ADAPTED):
        outputs, inputs = base[f"{name}.weight"].shape
        adapter[f"{name}.down"] = torch.randn(RANK, inputs) / (3 * inputs) ** 0.5
        adapter[f"{name}.up"] = torch.zeros(outputs, RANK)
    return {name: tensor.requires_grad_() for name, tensor in adapter.items()}


def forward(base: Weights, adapter: Weights, recipe: Recipe, pieces: Tensor) -> Tensor:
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
    words = words * (torch.rand(*pieces.shape, 1) >= recipe.blur)
    positions = base["embeddings.position_embeddings.weight"][: pieces.shape[1]]
    hidden = norm("embeddings", words + positions + base["embeddings.token_type_embeddings.weight"][0])
    for layer in (f"encoder.layer.{number}" for number in range(recipe.layers.stop)):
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


def reopened(file: Path) -> Weights:
    scaled = {name: it.float() / (SCALE if name.endswith(".up") else 1) for name, it in load_file(file).items()}
    return {name: tensor.requires_grad_() for name, tensor in scaled.items()}


def train(folder: Path, recipe: Recipe, steps: list[Tensor], out: Path, start: Path | None = None) -> None:
    """`start` is an adapter to carry on from."""
    base = load_file(folder / "model.safetensors")
    for name in [it for it in base if HALVES and it.startswith("encoder.") and "LayerNorm" not in it]:
        base[name] = base[name].bfloat16()
    adapter = reopened(start) if start else new_adapter(base, recipe)
    began, losses = time.monotonic(), []
    optimiser = torch.optim.AdamW(adapter.values(), weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, recipe.peak_rate, total_steps=len(steps), pct_start=0.08, anneal_strategy="linear"
    )
    for number, batch in enumerate(steps, 1):
        with torch.autocast("cpu", torch.bfloat16, enabled=HALVES):
            scores = forward(base, adapter, recipe, batch[..., 0])
        total = recipe.loss(scores.float(), batch)
        total.backward()
        torch.nn.utils.clip_grad_norm_(adapter.values(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(total.item())
        if number % 100 == 0:
            mean, seconds = sum(losses[-100:]) / 100, time.monotonic() - began
            print(f"step {number} of {len(steps)}: loss {mean:.4f}, {seconds:.0f} s", flush=True)
    scaled = {name: it.detach() * (SCALE if name.endswith(".up") else 1) for name, it in adapter.items()}
    save_file({name: it.half() for name, it in scaled.items()}, out)

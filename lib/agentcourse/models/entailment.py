"""The embedded model's partner: DeBERTa-v3, trained only to say whether one text follows from another.

Its publisher offers weights and no ONNX graph, and torch is a 3 GB install, so numpy runs its layers.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from agentcourse.models.messages import Message, Usage
from agentcourse.threads import check_cancelled

MAX_TOKENS = 512  # the longest pair that it was trained on
type Array = Any


class Entailment:
    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_bytes())
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = tokenizer.truncation = None
        self.tokenizer = tokenizer.compile()
        with safe_open(folder / "model.safetensors", "numpy") as file:
            stored = ((name.removeprefix("deberta."), file.get_tensor(name)) for name in file.keys())  # noqa: SIM118
            # The table of words is a third of the model, and only a few of its rows are needed at a time.
            self.weights = {name: each if "word_" in name else each.astype(np.float32) for name, each in stored}
        distances = self._norm(self.weights["encoder.rel_embeddings.weight"], "encoder.LayerNorm")
        names = (f"encoder.layer.{number}" for number in range(self.config["num_hidden_layers"]))
        self.layers = {name: [self._heads(distances, name, each).mT for each in ("query", "key")] for name in names}

    def answer(self, passage: str, claim: str) -> Message | None:
        """Yes or No, with the chance that the claim follows from the passage. Nothing for a pair that is too long."""
        ids = self.tokenizer.encode((passage, claim), encode_special_tokens=True).ids
        if len(ids) > MAX_TOKENS:
            return None
        chance = round(float(self._classify(ids)[self.config["label2id"]["entailment"]]), 4)
        return Message(
            "assistant", "Yes" if chance >= 0.5 else "No", usage=Usage(len(ids), 1, calls=1), chance_of_yes=chance
        )

    def _classify(self, ids: Sequence[int]) -> Array:
        x = self._norm(
            self.weights["embeddings.word_embeddings.weight"][ids].astype(np.float32), "embeddings.LayerNorm"
        )
        buckets = _buckets(len(ids), self.config["position_buckets"])
        for layer in self.layers:
            check_cancelled()
            attended = self._linear(self._attend(x, layer, buckets), f"{layer}.attention.output.dense")
            x = self._norm(x + attended, f"{layer}.attention.output.LayerNorm")
            wide = _gelu(self._linear(x, f"{layer}.intermediate.dense"))
            x = self._norm(x + self._linear(wide, f"{layer}.output.dense"), f"{layer}.output.LayerNorm")
        return _softmax(self._linear(_gelu(self._linear(x[0], "pooler.dense")), "classifier"))

    def _attend(self, x: Array, layer: str, buckets: Array) -> Array:
        """A score has three parts: word to word, word to distance, and distance to word."""
        query, key, value = (self._heads(x, layer, each) for each in ("query", "key", "value"))
        used = slice(buckets.min(), buckets.max() + 1)
        far_query, far_key = (each[:, :, used] for each in self.layers[layer])
        rows, columns = np.arange(len(x))[:, None], buckets - used.start
        scores = query @ key.mT + (query @ far_key)[:, rows, columns] + (key @ far_query)[:, rows.T, columns]
        return (_softmax(scores * (3 * query.shape[-1]) ** -0.5) @ value).swapaxes(0, 1).reshape(x.shape)

    def _heads(self, x: Array, layer: str, part: str) -> Array:
        projected = self._linear(x, f"{layer}.attention.self.{part}_proj")
        return projected.reshape(len(x), self.config["num_attention_heads"], -1).swapaxes(0, 1)

    def _linear(self, x: Array, name: str) -> Array:
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _norm(self, x: Array, name: str) -> Array:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + self.config["layer_norm_eps"])
        return x * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]


@cache
def load(folder: Path) -> Entailment:
    return Entailment(folder)


def _buckets(length: int, count: int) -> Array:
    """For each two tokens, the row that stands for their distance: exact when they are near, and coarser beyond."""
    apart, near = np.arange(length)[:, None] - np.arange(length), count // 2
    coarse = near + np.ceil(np.log(np.maximum(abs(apart), 1) / near) / np.log((MAX_TOKENS - 1) / near) * (near - 1))
    return count + np.where(abs(apart) <= near, apart, np.sign(apart) * coarse).astype(int)


def _softmax(x: Array) -> Array:
    raised = np.exp(x - x.max(-1, keepdims=True))
    return raised / raised.sum(-1, keepdims=True)


def _gelu(x: Array) -> Array:
    return 0.5 * x * (1 + np.tanh(0.7978845608 * x * (1 + 0.044715 * x * x)))

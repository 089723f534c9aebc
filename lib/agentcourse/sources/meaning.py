"""Embeddings: each text becomes 384 numbers, and texts that mean the same get numbers that point the same way."""

import base64
import os
import threading
from collections import ChainMap
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from agentcourse.models.messages import digest
from agentcourse.models.recordings import FORMAT, RECORDINGS, as_line, load
from agentcourse.models.weights import cache_folder
from agentcourse.plumbing.settings import log, setting
from agentcourse.threads import parallel

MODEL = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
_loading = threading.Lock()
_noted: set[str] = set()


class NoEmbeddings(Exception):
    """The model is not to be had, so search goes by keywords alone."""


def embed(texts: Sequence[str]) -> list[bytes]:
    """One byte for each number. Whole numbers add up the same on every machine, so a search can be replayed."""
    if setting("COURSE_SEARCH").lower() == "keywords":
        raise NoEmbeddings
    keys = [digest(MODEL, text) for text in texts]
    missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in _recorded()}
    computed = parallel(_compute, missing.values(), os.process_cpu_count() or 1, "Embedding")
    known = ChainMap(_recorded(), dict(zip(missing, computed, strict=True)))
    vectors = [known[key] for key in keys]
    if journal := setting("COURSE_JOURNAL"):  # `course record` keeps them, so the unedited course downloads nothing
        with _loading, open(journal, "a", encoding="utf-8", newline="") as file:
            for key, vector in zip(keys, vectors, strict=True):
                entry = {"format": FORMAT, "key": key, "model": MODEL, "vector": base64.b64encode(vector).decode()}
                file.write(as_line(entry) * (key not in _noted))
                _noted.add(key)
    return vectors


def as_matrix(vectors: Sequence[bytes]) -> Any:
    """A row for each vector. Their products are whole numbers, which float32 holds exactly."""
    import numpy as np

    return np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), 384).astype(np.float32)


@cache
def _recorded() -> dict[str, bytes]:
    entries = (entry for path in RECORDINGS.glob("*.jsonl") for entry in load(path).values())
    return {entry["key"]: base64.b64decode(entry["vector"]) for entry in entries if "vector" in entry}


def _compute(text: str) -> bytes:
    import numpy as np

    with _loading:
        loaded = _load(cache_folder() / MODEL, may_fetch=setting("COURSE_MODEL").lower() != "replay")
    if not loaded:
        raise NoEmbeddings
    tokenizer, session = loaded
    # One text at a time: in a batch, a vector would depend a little on its neighbours.
    ids = np.array([tokenizer.encode(text).ids], np.int64)
    given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    mean = session.run(None, given)[0][0].mean(axis=0)
    return bytes(np.round(400 * mean / np.linalg.norm(mean)).clip(-127, 127).astype(np.int8).tobytes())


@cache
def _load(folder: Path, may_fetch: bool) -> tuple[Any, Any] | None:
    if not all((folder / name).is_file() for name in FILES) and not (may_fetch and _fetch(folder)):
        log.warning("The embedding model is not here and could not be fetched, so search is by keywords alone.")
        return None
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(str(folder / FILES[0]))
    tokenizer.padding, tokenizer.truncation = None, Truncation(256)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # one passage is too little work to share, so each core takes its own
    return tokenizer.compile(), onnxruntime.InferenceSession(folder / FILES[1], options, ["CPUExecutionProvider"])


def _fetch(folder: Path) -> bool:
    from huggingface_hub import hf_hub_download

    log.info("Searching by meaning needs a small embedding model. Fetching it once (23 MB).")
    try:
        return all(hf_hub_download(MODEL, name, local_dir=folder) for name in FILES)
    except Exception:  # the hub's client has errors of its own for each way of being offline
        return False

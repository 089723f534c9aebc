"""Turn the publisher's SmolLM3 weights into one 4-bit GGUF file, without torch."""

import json
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy the bfloat16 that the weights are saved in)
import numpy as np
from safetensors import safe_open
from tqdm.auto import tqdm


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    # A temporary file keeps one tensor in memory at a time.
    writer = gguf.GGUFWriter(target, "smollm3", use_temp_file=True)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(writer, folder, config["eos_token_id"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    files = json.loads((folder / "model.safetensors.index.json").read_bytes())["weight_map"]
    for key, file in tqdm(files.items(), desc="Converting the model", unit="tensor"):
        with safe_open(folder / file, "numpy") as tensors:
            weights = tensors.get_tensor(key).astype(np.float32)
        if count := heads.get(key.split(".")[-2]):
            # llama.cpp pairs the rotary dimensions in another order.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType["F32" if weights.ndim == 1 else "Q8_0" if "embed" in key else "Q4_0"]
        name = names.get_name(key, try_suffixes=(".weight",))
        writer.add_tensor(str(name), gguf.quantize(weights, kind), raw_dtype=kind)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, end_token: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = {index: (text, gguf.TokenType.NORMAL) for text, index in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe")
    writer.add_token_list([tokens[index][0] for index in sorted(tokens)])
    writer.add_token_types([tokens[index][1] for index in sorted(tokens)])
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_eos_token_id(end_token)
    writer.add_add_bos_token(False)

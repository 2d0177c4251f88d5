"""A Llama-style chat model from its published weights, in int8 on CTranslate2."""

import functools
import json
from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import ml_dtypes  # noqa: F401 - teaches numpy the bfloat16 that the weights are stored in
import numpy as np
from ctranslate2.specs import Activation, TransformerDecoderModelSpec
from jinja2 import TemplateError
from jinja2.sandbox import SandboxedEnvironment
from safetensors import safe_open
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from voicekit.errors import InputError, brief
from voicekit.model_files import cache, hub
from voicekit.process.machine import default_threads


class ChatModel:
    """Loads, after a one-off conversion, and writes replies."""

    def __init__(self, repo: str) -> None:
        self.name = repo
        config, settings = (_json(repo, name) for name in ("config.json", "tokenizer_config.json"))
        plain_llama = config.get("model_type") == "llama" and not config.get("rope_scaling")
        if not plain_llama or "chat_template" not in settings:
            raise InputError(
                f"{repo} is not a SmolLM2-style chat model: "
                "serve it with Ollama or llama.cpp, and set VOICE_LLM_URL"
            )
        vocabulary, weights = (
            hub.fetch(repo, "tokenizer.json"),
            hub.fetch(repo, "model.safetensors"),
        )
        with hub.reading(vocabulary):
            self._tokenizer = Tokenizer.from_file(str(vocabulary))
        self._template = SandboxedEnvironment().from_string(settings["chat_template"])
        self.context_tokens = int(config["max_position_embeddings"])
        tokens = [self._tokenizer.id_to_token(i) or f"<{i}>" for i in range(config["vocab_size"])]
        folder = cache.prepared(
            cache.entry("chat", weights, vocabulary),
            functools.partial(_convert, weights, config, tokens),
        )
        self._generator = ctranslate2.Generator(str(folder), intra_threads=default_threads())

    def prompt(self, messages: Sequence[Mapping[str, str]]) -> list[str]:
        """The conversation as the model's tokens."""
        try:
            text = self._template.render(messages=messages, add_generation_prompt=True)
            tokens: list[str] = self._tokenizer.encode(text, add_special_tokens=False).tokens
        except (TemplateError, TypeError) as error:
            raise InputError(f"the messages cannot be used: {brief(error)}") from error
        if len(tokens) >= self.context_tokens:
            raise InputError(
                f"{len(tokens)} tokens is too long: the limit is {self.context_tokens}"
            )
        return tokens

    def reply(
        self, prompt: list[str], max_tokens: int, temperature: float
    ) -> Generator[str, None, None]:
        """The text of each token, which is empty while a character is incomplete."""
        steps = self._generator.generate_tokens(
            prompt,
            max_length=max_tokens,
            sampling_topk=40 if temperature else 1,
            sampling_temperature=temperature or 1,
        )
        decoder = DecodeStream(skip_special_tokens=True)
        try:
            for step in steps:
                yield decoder.step(self._tokenizer, step.token_id) or ""
        finally:
            steps.close()


def _json(repo: str, name: str) -> Any:
    path = hub.fetch(repo, name)
    with hub.reading(path):
        return json.loads(path.read_bytes())


def _convert(weights: Path, config: dict[str, Any], tokens: list[str], folder: Path) -> None:
    spec = TransformerDecoderModelSpec.from_config(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        num_heads_kv=config["num_key_value_heads"],
        activation=Activation.SWISH,
        ffn_glu=True,
        rms_norm=True,
        rotary_dim=0,  # the whole head
        rotary_interleave=False,
        rotary_base=config["rope_theta"],
    )
    with hub.reading(weights), safe_open(weights, "numpy") as file:

        def read(*names: str) -> Any:
            parts = [file.get_tensor(f"{name}.weight") for name in names]
            return np.concatenate(parts).astype(np.float32)

        decoder = spec.decoder
        decoder.scale_embeddings = False
        decoder.embeddings.weight = read("model.embed_tokens")
        decoder.layer_norm.gamma = read("model.norm")
        tied = config.get("tie_word_embeddings")
        decoder.projection.weight = decoder.embeddings.weight if tied else read("lm_head")
        for index, layer in enumerate(decoder.layer):
            at, attention, ffn = f"model.layers.{index}", layer.self_attention, layer.ffn
            attention.layer_norm.gamma = read(f"{at}.input_layernorm")
            attention.linear[0].weight = read(*(f"{at}.self_attn.{part}_proj" for part in "qkv"))
            attention.linear[1].weight = read(f"{at}.self_attn.o_proj")
            ffn.layer_norm.gamma = read(f"{at}.post_attention_layernorm")
            ffn.linear_0.weight = read(f"{at}.mlp.gate_proj")
            ffn.linear_0_noact.weight = read(f"{at}.mlp.up_proj")
            ffn.linear_1.weight = read(f"{at}.mlp.down_proj")
    spec.register_vocabulary(tokens)
    spec.config.bos_token = tokens[config["bos_token_id"]]
    spec.config.eos_token = tokens[config["eos_token_id"]]
    spec.config.unk_token = tokens[0]
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))

"""whisper-small as a listener. Converting it needs PyTorch and transformers."""

from collections.abc import Callable
from pathlib import Path

import ctranslate2
import numpy as np
from transformers import WhisperProcessor

from voicekit.audio.clip import Samples
from voicekit.model_files import cache
from voicekit.process.machine import cores

WHISPER = "openai/whisper-small"
RATE = 16000
# Without this, it writes Mandarin in either of its two sets of signs.
_HINTS = {"zh": "以下是普通话的句子。"}


def listener(language: str = "en") -> Callable[[Samples], str]:
    """Whisper in int8, decoding greedily with no hint of the words to come."""
    folder = cache.root().with_name("voicekit-bench") / Path(WHISPER).name
    if not folder.exists():
        ctranslate2.converters.TransformersConverter(WHISPER).convert(folder, quantization="int8")
    model = ctranslate2.models.Whisper(str(folder), intra_threads=cores())
    processor = WhisperProcessor.from_pretrained(WHISPER)
    prompt = ["<|startoftranscript|>", f"<|{language}|>", "<|transcribe|>", "<|notimestamps|>"]
    if hint := _HINTS.get(language):
        prompt = ["<|startofprev|>", *processor.tokenizer.tokenize(hint), *prompt]

    def hear(samples: Samples) -> str:
        features = processor(samples, sampling_rate=RATE).input_features
        view = ctranslate2.StorageView.from_array(np.ascontiguousarray(features))
        [result] = model.generate(view, [prompt], beam_size=1, max_length=300)
        return str(processor.decode(result.sequences_ids[0]))

    return hear

"""Fit the homograph weights: `PYTHONPATH=tts python -m bench.homographs FOLDER`.

FOLDER has the training part of the Wikipedia Homograph Data (Gorman, Mazovetskiy and Nikolaev 2018,
Apache-2.0): its data/train/*.tsv, or a *train*.jsonl with `text`, `span` and `sense` on each line.
Wikipedia has few requests and little "I" and "you", so the sentences in everyday.txt are added.
"""

import argparse
import csv
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voicekit.text.pronunciation import homographs
from voicekit.text.word_queue import WordQueue

EVERYDAY = Path(__file__).with_name("everyday.txt")
# These were chosen on a ninth of the training part that was kept aside for it.
STEPS, STEP_SIZE, DECAY = 150, 0.1, 0.15
FRAMES_PER_SENSE = 12
SENTENCE_WEIGHT = 3.0  # of one in everyday.txt that is about a single word
LEAST_WEIGHT = 0.08  # smaller ones are dropped


class Example(NamedTuple):
    text: str
    start: int  # of the homograph
    sense: str
    weight: float = 1.0


def published(folder: Path) -> Iterator[Example]:
    """The examples in the user's folder."""
    for path in sorted(folder.glob("*train*.jsonl")):
        for row in map(json.loads, path.read_text(encoding="utf-8-sig").splitlines()):
            yield Example(row["text"], row["span"][0], row["sense"])
    for path in sorted(folder.glob("*.tsv")):
        with path.open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                if {"sentence", "start", "wordid"} <= row.keys():  # its offsets are in bytes
                    before = row["sentence"].encode()[: int(row["start"])].decode()
                    yield Example(row["sentence"], len(before), row["wordid"])


def everyday() -> Iterator[Example]:
    """A line gives a sense and its sentences, or a part of speech and frames for any word of it."""
    lines: dict[str, list[str]] = {}
    for line in EVERYDAY.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            name, _, sentences = line.partition(": ")
            lines.setdefault(name, []).extend(sentences.split(" | "))
    chance = random.Random(0)
    for word, senses in homographs.senses().items():
        parts = [sense.part_of_speech for sense in senses]
        for name, part, _ in senses:
            # If another sense may be of any part of speech, a frame does not tell them apart.
            frames = lines.get(part, []) if "other" not in parts else []
            chosen = chance.sample(frames, min(len(frames), FRAMES_PER_SENSE))
            for weight, texts in ((1.0, chosen), (SENTENCE_WEIGHT, lines.get(name, []))):
                for text in texts:
                    written = word.title() if text[0] == "_" else word
                    filled = text.replace("_", written).replace("^", word.title())
                    yield Example(filled, max(text.find("_"), text.find("^")), name, weight)


def occurrence(example: Example) -> homographs.Occurrence | None:
    """As `speak` would meet it."""
    queue = WordQueue("en", None)
    queue.feed(example.text)
    queue.end()
    for item in queue.words:
        if item.span[0] <= example.start < item.span[1] and item.word.before is not None:
            after = item.mark or item.following
            for each in homographs.occurrences(item.spoken, item.word.before, after):
                if any(sense.name == example.sense for sense in each.senses):
                    return each
    return None


def fit(examples: list[Example]) -> tuple[NDArray[np.uint32], NDArray[np.float16]]:
    """Softmax regression by Adam, on all examples at once. Gives sorted keys and their weights."""
    candidates, owners, right = [], [], []
    shares: list[float] = []
    for example in examples:
        if each := occurrence(example):
            candidates += each.weight_keys()
            owners += [len(shares)] * len(each.senses)
            right += [sense.name == example.sense for sense in each.senses]
            shares.append(example.weight)
    keys, columns = np.unique(np.concatenate(candidates), return_inverse=True)
    rows = np.repeat(np.arange(len(candidates)), [len(each) for each in candidates])
    owner, target = np.array(owners), np.array(right)
    weights, mean, square = np.zeros((3, len(keys)))
    for step in range(1, STEPS + 1):
        odds = np.exp(np.bincount(rows, weights[columns]))
        errors = (odds / np.bincount(owner, odds)[owner] - target) * np.array(shares)[owner]
        gradient = np.bincount(columns, errors[rows]) + DECAY * weights
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        size = STEP_SIZE * (1 - step / (STEPS + 1))
        weights -= size * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    kept = np.abs(weights) >= LEAST_WEIGHT
    return keys[kept], weights[kept].astype(np.float16)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--output", type=Path, default=homographs.WEIGHTS)
    args = parser.parse_args()
    if not (examples := list(published(args.folder))):
        parser.error(f"{args.folder} has no examples: it should hold *.tsv or *train*.jsonl")
    keys, weights = fit([*examples, *everyday()])
    np.savez(args.output, keys=keys, weights=weights)
    print(f"{len(keys)} weights from {len(examples)} examples, in {args.output}")


if __name__ == "__main__":
    main()

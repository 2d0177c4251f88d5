"""homographs.txt has model-labelled everyday sentences that the weights were not fitted on."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from bench import homographs as fitting
from support import ROOT, run
from voicekit.text.pronunciation import homographs
from voicekit.text.word_queue import WordQueue

LINES = Path(__file__).with_name("homographs.txt").read_text().splitlines()


def case(line):
    """The sentence, where its homograph starts, and the right sense."""
    before, sense, after = re.split(r"[\[\]]", line)
    word = sense.partition("_")[0]
    right = next(each for each in homographs.senses()[word] if each.name == sense)
    return before + (word if before else word.title()) + after, len(before), right.ipa


def sound_at(queue, start):
    return next(item for item in queue.words if item.span[0] == start).reading.sounds[0].ipa


def is_right(line):
    text, start, ipa = case(line)
    queue = WordQueue("en", None)
    queue.feed(text)
    queue.end()
    return sound_at(queue, start) == ipa


def test_everyday_sentences():
    wrong = [line for line in LINES if not is_right(line)]
    assert len(wrong) <= 0.08 * len(LINES), wrong
    assert all(map(is_right, LINES[:8]))
    fitted = {example.text for example in fitting.everyday()}
    assert not fitted & {case(line)[0] for line in LINES}


def test_a_sense_is_certain_after_one_more_word_and_never_changes():
    for text, start, _ in map(case, LINES):
        whole = WordQueue("en", None)
        whole.feed(text)
        whole.end()
        index = [item.span[0] for item in whole.words].index(start)
        queue = WordQueue("en", None)
        for token in re.findall(r" ?[\w']+|.", text):
            queue.feed(token)
            likely = queue.likely()
            if min(queue.certain(likely), len(likely) - 1) > index:
                assert likely[index].reading == whole.words[index].reading, text
            else:
                assert len(likely) <= index + 2, text


@pytest.mark.parametrize(
    ("text", "certain"), [("I read the", 2), ("I read th", 1), ("I saw th", 2)]
)
def test_only_a_homograph_waits_for_the_rest_of_a_word(text, certain):
    queue = WordQueue("en", None)
    queue.feed(text)
    assert queue.certain(queue.likely()) == certain


def test_the_weights_are_small():
    assert homographs.WEIGHTS.stat().st_size < 1_000_000


def test_weights_are_fitted_from_a_folder(tmp_path):
    (tmp_path / "bass.tsv").write_text(
        'homograph\twordid\tsentence\tstart\tend\n"bass"\t"bass_corp"\t"Él ate bass pie."\t8\t12\n',
        encoding="utf-8",
    )
    row = {"text": "A bow broke.", "span": [2, 5], "sense": "bow_nou-knot"}
    (tmp_path / "my-train.jsonl").write_text(json.dumps(row) + "\n")
    (tmp_path / "my-test.jsonl").write_text("not to be read")
    examples = list(fitting.published(tmp_path))
    assert [example.text[example.start :] for example in examples] == ["bow broke.", "bass pie."]
    weights = dict(zip(*fitting.fit(examples), strict=True))
    each = fitting.occurrence(examples[1])
    scores = [sum(weights.get(key, 0) for key in keys) for keys in each.weight_keys()]
    assert each.senses[np.argmax(scores)].name == "bass_corp"

    (tmp_path / "empty").mkdir()
    done = run(sys.executable, "-m", "bench.homographs", tmp_path / "empty", cwd=ROOT / "tts")
    assert done.returncode and "has no examples" in done.stderr

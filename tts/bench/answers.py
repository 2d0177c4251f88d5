"""Whether a "Yes." or a "No." near the end of a question gets to the program. A part of `line`."""

import asyncio
from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np

import voicekit
from bench.far_end import Call, remark
from voicekit.audio.framer import FRAME_S

# The last two go on after their question.
QUESTIONS = (
    "I have a slot on Monday at half past nine. Would that work for you?",
    "Your balance is paid in full. Shall I send you a receipt by email?",
    "Just to be sure that I have the right account, is your last name Taylor?",
    "We found your parcel this morning. Do you still want it? We can also give you your money "
    "back, which takes about a week, or keep the parcel here until you come by.",
    "That flight is full, I am afraid. Would you like the next one? It leaves two hours later "
    "from the same gate, and there are still a few seats by the window.",
)
ANSWERS = ("Yes.", "No.")
COUNT = 40


class Outcome(NamedTuple):
    """Of one answer."""

    said: str
    remarks: list[voicekit.Audio]
    lost: bool
    repeated: bool


def trial(call: Call, prompt: voicekit.Audio, said: str, voice: str, after_s: float) -> Outcome:
    """The answer begins this long after the question's end."""
    question = next(word for word in prompt.words if word.text.endswith("?"))
    turn = call.line.play(voicekit.speak(prompt))
    call.wait(question.end_s + after_s)
    call.say(said, voice)
    call.wait(len(remark(said, voice)) / 8000 + 1)
    told = call.line.caller_said(said)
    call.wait(2)
    call.line.close()

    async def read() -> list[voicekit.Audio]:
        return [each async for each in call.line.remarks()]

    remarks = asyncio.run(read())
    whole = question.text in turn.result(0) and not turn.interrupted
    # Any sound after half a second of silence, once the question is over, is a resumed turn.
    sounding = np.flatnonzero(np.any(call.far_end.got, axis=1)) * FRAME_S
    after_answer_s = sounding[sounding > question.end_s + after_s]
    resumed = bool((np.diff(after_answer_s, prepend=question.end_s + after_s) > 0.5).any())
    return Outcome(said, remarks, not (len(remarks) == 1 and told and whole), resumed)


def outcomes(prompts: Sequence[voicekit.Audio], voices: Sequence[str], seed: int) -> list[Outcome]:
    """Of answers that begin from 1 s before the question's end to 1 s after it."""
    answers = cycle((said, voice) for voice in voices for said in ANSWERS)
    timed = zip(np.linspace(-1, 1, COUNT).tolist(), cycle(prompts), answers)
    return [
        trial(Call(seed + count), prompt, said, voice, after_s)
        for count, (after_s, prompt, (said, voice)) in enumerate(timed)
    ]

"""Whether a call tells a person from a machine, and waits for the beep. A part of `line`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import voicekit
from bench.far_end import RATE, Call, remark
from voicekit.audio.clip import Samples, joined
from voicekit.audio.framer import FRAME_S

# A caller pauses between the parts of a greeting.
PEOPLE = (
    ("Hello?",),
    ("Yes?",),
    ("Hello, this is Anna.",),
    ("Hi.", "Who is this?"),
    ("Taylor speaking.",),
    ("Good morning, Lee and Sons.",),
    ("Yeah, hello?",),
    ("Hello?", "Hello?"),
    ("Front desk, can I help you?",),
    (),
)
MACHINES = (
    ("Hi, you have reached Anna.", "I cannot come to the phone right now.", "Leave a message."),
    ("The person you are calling is not available.", "At the tone, please record your message."),
    ("Hello.", "This is the Taylor family.", "We are out, so please leave your name and number."),
    ("Thank you for calling Lee and Sons.", "Our office is closed.", "We open again at nine."),
    ("Hey, it's Sam.", "You know what to do, and I will call you back as soon as I can."),
)
COUNT = 40
WITHOUT_BEEP = 0.25  # of the machines


class Outcome(NamedTuple):
    """Of one call."""

    right: bool
    wait_s: float  # from the end of the greeting or its beep to our message; negative if too early
    heard_whole: bool


def beep(hz: float, seconds: float, level: float = 0.15) -> Samples:
    return (level * np.sin(2 * np.pi * hz * np.arange(round(seconds * RATE)) / RATE)).astype("f")


def trial(seed: int, message: voicekit.Audio, voice: str, is_machine: bool) -> Outcome:
    """The message is queued at once, and must wait by itself."""
    call = Call(seed)
    uniform, choices = call.random.uniform, MACHINES if is_machine else PEOPLE
    parts: list[Samples] = []
    for text in choices[call.random.integers(len(choices))]:
        pause_s = uniform(0.2, 0.8) if parts else uniform(0.1, 2)
        parts += [np.zeros(round(pause_s * RATE), np.float32), remark(text, voice)]
    if is_machine and call.random.random() > WITHOUT_BEEP:
        parts.append(np.zeros(round(uniform(0.2, 2.5) * RATE), np.float32))
        parts.append(beep(uniform(400, 2000), uniform(0.2, 1), uniform(0.03, 0.3)))
    greeting = joined(parts) * np.float32(10 ** (uniform(-8, 2) / 20))
    call.far_end.say(greeting)
    who, turn = call.line.answered_by(), call.line.play(voicekit.speak(message))
    call.run(turn.done)
    call.line.close()
    start_s = int(np.any(call.far_end.got, axis=1).argmax()) * FRAME_S
    right = who.result(0) == ("machine" if is_machine else "person")
    return Outcome(right, start_s - len(greeting) / RATE, not turn.interrupted)


def outcomes(message: voicekit.Audio, voices: Sequence[str], seed: int) -> list[Outcome]:
    """Of COUNT calls. A person answers the first, a machine the second, and so on."""
    return [
        trial(seed + count, message, voices[count // 2 % len(voices)], is_machine=count % 2 == 1)
        for count in range(COUNT)
    ]

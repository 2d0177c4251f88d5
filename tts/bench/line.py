"""`Line` on simulated calls: false stops, murmurs, the time to a pause, and the CPU it takes."""

import time
from collections.abc import Callable
from itertools import cycle, islice

import numpy as np

import voicekit
from bench.barge_in import REMARKS
from bench.phone import FarEnd, remark
from bench.replies import REPLIES
from voicekit.audio.framer import FRAME_S
from voicekit.phone import Line

MURMURS = ("Uh huh.", "Okay.", "Right.", "Yeah.", "I see.")
TURNS_A_CALL = 5
# The seeds below are not those on which the line's constants were tuned.


class Call:
    """A line with an echo, noise and a caller's loudness that are drawn from the seed."""

    def __init__(self, seed: int) -> None:
        self.random = random = np.random.default_rng(seed)
        drawn = random.uniform(60, 400), random.uniform(-35, -10), random.uniform(-60, -45)
        self.line, self.far_end = Line(), FarEnd(*drawn, jitter=True, seed=seed)
        self.cpu_s = 0.0

    def run(self, until: Callable[[], bool], most_s: float = 60) -> float:
        """Exchange frames, and give the time that it took on the line."""
        frames = 0
        while not until() and frames * FRAME_S < most_s:
            received, start_s = self.far_end.frame(), time.process_time()
            sent = self.line.exchange(received)
            self.cpu_s += time.process_time() - start_s
            self.far_end.play(sent)
            frames += 1
        return frames * FRAME_S

    def wait(self, seconds: float) -> None:
        self.run(lambda: False, seconds)

    def say(self, text: str) -> None:
        self.far_end.say(remark(text) * np.float32(10 ** (self.random.uniform(-8, 2) / 20)))


def _text(prompt: voicekit.Audio) -> list[str]:
    return " ".join(word.text for word in prompt.words).split()


def _echo_alone(prompts: list[voicekit.Audio]) -> None:
    stops, pauses, cpu_s, line_s, turns = 0, 0, 0.0, 0.0, cycle(prompts)
    for seed in range(2900, 2910):
        call = Call(seed)
        for prompt in islice(turns, TURNS_A_CALL):
            turn = call.line.play(voicekit.speak(prompt))
            call.run(turn.done)
            stops += turn.result().split() != _text(prompt)
            call.wait(1)
        pauses, cpu_s = pauses + call.line.fade_outs, cpu_s + call.cpu_s
        line_s += len(call.far_end.got) * FRAME_S
    print(f"Echo alone: {stops} false stops and {pauses} false pauses in {10 * TURNS_A_CALL} turns")
    print(f"A line takes {cpu_s / line_s:.1%} of a core, besides synthesis")


def _murmurs(prompts: list[voicekit.Audio]) -> None:
    survived = paused = 0
    for seed, prompt, murmur in zip(range(2950, 2970), cycle(prompts), cycle(MURMURS)):
        call = Call(seed)
        turn = call.line.play(voicekit.speak(prompt))
        call.wait(call.random.uniform(1, 4))
        call.say(murmur)
        call.run(turn.done)
        survived += turn.result().split() == _text(prompt)
        paused += bool(call.line.fade_outs)
    print(f"Murmurs: {survived} of 20 survived with every word heard; {paused} made it pause")


def _pause_ms(seed: int, prompt: voicekit.Audio, text: str) -> float:
    """To the end of the frame that fades out; infinite if the remark was missed."""
    call = Call(seed)
    call.line.play(voicekit.speak(prompt))
    call.wait(call.random.uniform(1, 4))
    cuts = call.line.fade_outs
    call.say(text)
    seconds = call.run(lambda: call.line.fade_outs > cuts, most_s=2)
    missed = call.line.fade_outs == cuts
    call.line.close()
    return np.inf if missed else 1000 * (seconds + FRAME_S)


def main() -> None:
    """Print the figures."""
    prompts = [voicekit.speak(reply).audio() for reply in REPLIES]
    _echo_alone(prompts)
    _murmurs(prompts)
    times_ms = np.array(list(map(_pause_ms, range(3000, 3120), cycle(prompts), cycle(REMARKS))))
    median, p95 = np.percentile(times_ms, [50, 95], method="nearest")
    print(
        f"The sound pauses {median:.0f} ms after the caller's voice (median), {p95:.0f} at p95; "
        f"{np.isinf(times_ms).sum()} of {len(times_ms)} remarks missed"
    )

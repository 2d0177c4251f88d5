"""`Line` on simulated calls: false stops, murmurs, answers, greetings, the time to a pause, CPU."""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

import voicekit
from bench import answers, greetings
from bench.barge_in import REMARKS
from bench.far_end import CALLER, Call
from bench.replies import REPLIES
from voicekit.audio.framer import FRAME_S

MURMURS = ("Uh huh.", "Okay.", "Right.", "Yeah.", "I see.")
TURNS_A_CALL = 5
# The seeds below are not those on which the line's constants were tuned.


def _text(prompt: voicekit.Audio) -> list[str]:
    return " ".join(word.text + word.detached for word in prompt.words).split()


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


def _answers(voices: Sequence[str]) -> None:
    prompts = [voicekit.speak(question).audio() for question in answers.QUESTIONS]
    runs = [answers.outcomes(prompts, voices, seed) for seed in range(30_000, 31_000, 100)]
    lost = [sum(each.lost for each in run) for run in runs]
    repeated = sum(each.repeated for run in runs for each in run)
    print(f"Answers lost in runs of {answers.COUNT}: {lost}; {repeated} questions repeated in all")


def _greetings(voices: Sequence[str]) -> None:
    message = voicekit.speak("This is a reminder of your visit on Friday.").audio()
    runs = [greetings.outcomes(message, voices, seed) for seed in range(40_000, 40_500, 100)]
    right = [sum(each.right for each in run) for run in runs]
    waits_s = np.array([[each.wait_s for each in run] for run in runs])
    people_s, machines_s = waits_s[:, ::2], waits_s[:, 1::2]
    print(
        f"Greetings judged right in runs of {greetings.COUNT}: {right}; "
        f"{(machines_s < 0).sum()} messages began before a machine had ended; the median wait is "
        f"{np.median(people_s):.1f} s after a person, {np.median(machines_s):.1f} s after a machine"
    )


def main(kokoro: str) -> None:
    """Print the figures. `kokoro` is the name or path of one of the callers' voices."""
    prompts = [voicekit.speak(reply).audio() for reply in REPLIES]
    _echo_alone(prompts)
    _murmurs(prompts)
    voices = CALLER, "en_US-ljspeech-medium", "en_GB-cori-high", f"kokoro:{kokoro}"
    _answers(voices)
    _greetings(voices)
    times_ms = np.array(list(map(_pause_ms, range(3000, 3120), cycle(prompts), cycle(REMARKS))))
    median, p95 = np.percentile(times_ms, [50, 95], method="nearest")
    print(
        f"The sound pauses {median:.0f} ms after the caller's voice (median), {p95:.0f} at p95; "
        f"{np.isinf(times_ms).sum()} of {len(times_ms)} remarks missed"
    )

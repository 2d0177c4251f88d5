"""First token to first sound with other voices, local or remote, beside the default one."""

from collections.abc import Sequence

from lab.listening import Hearing

import voicekit
from bench import chart
from bench.replies import REPLIES, replayed
from voicekit.models import tts
from voicekit.voices.names import DEFAULT_VOICE

TOKENS_PER_S = 60


def main(names: Sequence[str], replies: Sequence[str] = REPLIES) -> None:
    """Print a table, with each voice under the policies that it has."""
    voices = [tts(name) for name in dict.fromkeys([DEFAULT_VOICE, *names])]
    rows = [
        (v, policy) for v in voices for policy in ["live"] * v.incremental + ["clause", "sentence"]
    ]
    heard: dict[str, list[Hearing]] = {}
    for voice in voices:
        list(voicekit.speak("It costs $1.", voice=voice))
    for text in replies:
        for voice, policy in rows:
            replay = replayed(TOKENS_PER_S, text)
            audio = (each.array for each in voicekit.speak(replay, voice=voice, policy=policy))
            hearing = replay.listen(audio, voice.sample_rate)
            heard.setdefault(f"{voice.name}, {policy}", []).append(hearing)
    chart.table(["", chart.SUMMARY], {name: [chart.summary(each)] for name, each in heard.items()})

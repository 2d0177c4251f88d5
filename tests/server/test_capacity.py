import copy

from serving import KEY, audio_of, in_process
from voicekit.server import capacity
from voicekit.server.service import Service
from voicekit.server.voices import Served


def test_a_call_costs_its_synthesis_and_a_part_of_a_core_besides():
    slow, usual, fast = (capacity.calls(audio_s_per_s, 2) for audio_s_per_s in (4, 20, 10_000))
    assert slow == 4 * capacity.MAX_SHARE
    assert slow < usual < fast < 2 / capacity.CALL_OVERHEAD
    assert 2 * capacity.calls(10, 1) < usual == capacity.calls(40, 4) / 2


def test_the_real_voice_is_measured(voice, monkeypatch):
    monkeypatch.setattr(capacity, "MEASURING_S", 0)
    [(name, audio_s_per_s)] = capacity.measure([Served.of(voice)]).items()
    assert name == voice.name and 0 < capacity.calls(audio_s_per_s, 2) < 2 / capacity.CALL_OVERHEAD


def slots(*workers):
    """Of a large machine whose workers could each hold this many calls of each voice."""
    speeds = [{name: n / capacity.MAX_SHARE for name, n in each.items()} for each in workers]
    return capacity.shared_out(speeds, 64)


def test_workers_add_up_and_a_slow_machine_still_takes_a_call():
    assert slots({"a": 5.6}, {"a": 5.6}) == (11, {"a": 1})
    assert slots({"a": 0.2}) == (1, {"a": 1})


def test_two_workers_admit_as_many_as_one_that_makes_the_same_audio():
    assert capacity.shared_out([{"a": 40}, {"a": 40}], 2) == capacity.shared_out([{"a": 80}], 2)


def test_a_costly_voice_takes_several_slots_and_no_mix_overloads_the_machine():
    assert slots({"a": 14, "b": 11.1}) == (11, {"a": 1, "b": 1})
    assert slots({"a": 14, "b": 2.61}) == (13, {"a": 1, "b": 5})
    assert slots({"a": 3.01, "b": 0.51}) == (3, {"a": 1, "b": 3})


def test_a_call_keeps_the_slots_of_its_voice_and_is_refused_one_that_has_no_room(toy):
    costly, service = copy.copy(toy), Service(key=KEY)
    costly.name = "costly"
    service.start([Served.of(toy), Served.of(costly)], 5, {"costly": 3})
    with in_process(service) as server, server.socket() as first, server.socket() as second:
        first.say("a", "Hello.", voice="costly")
        first.until(type="done")
        assert server.metric("open_calls") == 4
        second.say("a", "Hello.", voice="costly")
        assert second.next()["error_code"] == "system_busy"
        second.say("b", "Hello.")
        assert audio_of(second.until(type="done"))
        first.say("b", "Hello.", voice="costly")
        assert audio_of(first.until(type="done"))

from voicekit.server import capacity


def test_a_call_costs_its_synthesis_and_a_part_of_a_core_besides():
    slow, usual, fast = (capacity.calls(audio_s_per_s, 2) for audio_s_per_s in (4, 20, 10_000))
    assert slow == 4 * capacity.MAX_SHARE
    assert slow < usual < fast < 2 / capacity.CALL_OVERHEAD
    assert 2 * capacity.calls(10, 1) < usual == capacity.calls(40, 4) / 2


def test_workers_add_up_and_a_slow_machine_still_takes_a_call():
    assert (capacity.places([5.6, 5.6]), capacity.places([0.2])) == (11, 1)

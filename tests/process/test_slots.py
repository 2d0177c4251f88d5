import threading
from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace

import pytest

from support import until
from voicekit.process import slots as core_slots
from voicekit.process.slots import CORE_SLOTS, Deadline
from voicekit.voices.piper.loading import first_costs


@pytest.mark.parametrize(
    ("waiters", "expected"),
    [
        ([(109, False), (105, False), (107, False), (100.1, False)], [100.1, 105, 107, 109]),
        # Openings come after a stream that is nearly dry, unless they have waited too long.
        ([(101, False), (99.9, True), (99.8, True), (100.1, False)], [100.1, 99.8, 99.9, 101]),
        ([(101, False), (99.9, True), (97, True), (100.1, False)], [97, 100.1, 99.9, 101]),
    ],
)
def test_slots_go_to_the_earliest_deadline(waiters, expected, monkeypatch):
    monkeypatch.setattr(core_slots, "time", SimpleNamespace(perf_counter=lambda: 100))
    slots, order = core_slots.CoreSlots(1), []

    def work(deadline, opening):
        with slots.take(Deadline(deadline, opening)):
            order.append(deadline)

    threads = [threading.Thread(target=work, args=waiter) for waiter in waiters]
    with slots.take(Deadline(0)):
        for thread in threads:
            thread.start()
        until(lambda: slots.waiting == 4)
    for thread in threads:
        thread.join()
    assert order == expected


def test_a_wait_that_ctrl_c_ends_costs_no_slot(monkeypatch):
    def ctrl_c(_):
        raise KeyboardInterrupt

    slots = core_slots.CoreSlots(1)
    with slots.take(Deadline(0)), monkeypatch.context() as patch:
        patch.setattr(threading.Event, "wait", ctrl_c)
        with pytest.raises(KeyboardInterrupt), slots.take(Deadline(0)):
            pass
    assert slots.waiting == 0
    with slots.take(Deadline(0)):
        assert slots._free == 0
    assert slots._free == 1


@pytest.mark.parametrize("method", ["generate", "stream"])
def test_text_that_is_read_as_given_waits_for_a_core_too(voice, method):
    count, made = CORE_SLOTS.count, []
    thread = threading.Thread(target=lambda: made.extend([*voice.stream("Hi.")]))
    if method == "generate":
        thread = threading.Thread(target=lambda: made.append(voice.generate("Hi.")))
    with ExitStack() as held:
        for _ in range(count):
            held.enter_context(CORE_SLOTS.take(Deadline(0)))
        thread.start()
        until(lambda: CORE_SLOTS.waiting)
        assert not made
    thread.join()
    assert [word.text for audio in made for word in audio.words] == ["Hi."]


def test_the_cost_model_follows_the_machine_but_not_one_hiccup():
    model, truth = first_costs(), replace(first_costs(), rtf=0.5)
    for _ in range(20):
        model.rendered(1, False, truth.render_s(1))
    assert model.rtf == pytest.approx(0.5, rel=0.01)
    model.rendered(1, False, 60)
    assert model.rtf <= 1.5

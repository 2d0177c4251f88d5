import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from support import until
from voicekit.process import slots as core_slots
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
        with slots.take(deadline, opening):
            order.append(deadline)

    threads = [threading.Thread(target=work, args=waiter) for waiter in waiters]
    with slots.take(0):
        for thread in threads:
            thread.start()
        until(lambda: slots.waiting == 4)
    for thread in threads:
        thread.join()
    assert order == expected


def test_the_cost_model_follows_the_machine_but_not_one_hiccup():
    model, truth = first_costs(), replace(first_costs(), rtf=0.5)
    for _ in range(20):
        model.rendered(1, False, truth.render_s(1))
    assert model.rtf == pytest.approx(0.5, rel=0.01)
    model.rendered(1, False, 60)
    assert model.rtf <= 1.5

"""Batching and the pool of memory, with the processor in the place of a GPU."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from layers import inputs, stored, whole
from support import until
from voicekit.errors import OutOfMemory
from voicekit.nn.cpu import instruction_sets, storage
from voicekit.nn.cuda import batcher
from voicekit.nn.cuda import pool as pools
from voicekit.nn.cuda.batcher import Batcher
from voicekit.process.slots import CoreSlots, Deadline, Slot


class Device:
    """It is busy with its first batch until it is let go."""

    def __init__(self, capacity, run=lambda batch: batch):
        self.batches, self.go, self._run = [], threading.Event(), run
        self.batcher = Batcher(self.run, capacity)

    def run(self, batch):
        self.batches.append(batch)
        self.go.wait()
        return self._run(batch)

    def crowd(self, *requests):
        """The futures of (item, size, *deadline), which come while the device is busy."""
        with ThreadPoolExecutor(len(requests) + 1) as threads:
            threads.submit(self.batcher.submit, "first", 1, Slot(Deadline(0)))
            until(lambda: self.batches)
            futures = [
                threads.submit(self.batcher.submit, item, size, Slot(Deadline(*deadline)))
                for item, size, *deadline in requests
            ]
            until(lambda: self.batcher.waiting == len(requests))
            self.go.set()
        return futures


def test_one_item_goes_alone_and_all_that_wait_go_together():
    device, waits = Device(capacity=100), []
    device.batcher.on_batch = waits.append
    futures = device.crowd(("a", 1, 3), ("b", 5, 1), ("c", 2, 2))
    assert device.batches == [["first"], ["b", "c", "a"]]
    assert [future.result() for future in futures] == ["a", "b", "c"]
    assert [len(each) for each in waits] == [1, 3]


def test_when_not_all_fit_the_earliest_deadlines_go_first():
    device = Device(capacity=4)
    device.crowd(("late", 1, 9), ("huge", 7, 5), ("dry", 2, 1), ("opening", 2, 0), ("next", 1, 2))
    assert device.batches[1:] == [["opening", "dry"], ["next"], ["huge"], ["late"]]


def test_an_opening_stream_goes_behind_one_that_is_about_to_run_dry(monkeypatch):
    monkeypatch.setattr(batcher, "time", SimpleNamespace(perf_counter=lambda: 100))
    device = Device(capacity=1)
    device.crowd(("far ahead", 1, 104), ("opening", 1, 99.9, True), ("nearly dry", 1, 100.1))
    assert device.batches[1:] == [["nearly dry"], ["opening"], ["far ahead"]]


def test_time_in_the_queue_is_learned_as_a_wait_and_not_as_work(monkeypatch):
    def run(batch):
        clock.now_s += 7 if batch == ["first"] else 1
        return batch

    def work():
        with slots.take(Deadline(0)):
            start_s = slots.work_clock()
            with slots.released() as slot:
                device.batcher.submit("second", 1, slot)
            return slots.work_clock() - start_s

    clock = SimpleNamespace(now_s=0, perf_counter=lambda: clock.now_s)
    monkeypatch.setattr(batcher, "time", clock)
    monkeypatch.setattr("voicekit.process.slots.time", clock)
    device, slots = Device(1, run), CoreSlots(1)
    with ThreadPoolExecutor(2) as threads:
        threads.submit(device.batcher.submit, "first", 1, Slot(Deadline(0)))
        until(lambda: device.batches)
        took_s = threads.submit(work)
        until(lambda: device.batcher.waiting)
        device.go.set()
    assert (took_s.result(), slots.queue_s) == (1, 3.5)  # half way from 0 to 7


def test_an_error_reaches_its_whole_batch_and_no_other():
    device = Device(2, lambda batch: [item.upper() for item in batch])
    *failed, later = device.crowd(("a", 1, 0), (None, 1, 1), ("b", 1, 2))
    assert all(isinstance(future.exception(), AttributeError) for future in failed)
    assert later.result() == "B"


def test_after_ctrl_c_in_the_thread_that_runs_a_batch_another_runs_it():
    def run(batch):
        if len(device.batches) == 2:
            raise KeyboardInterrupt
        return batch

    device = Device(9, run)
    futures = device.crowd(("a", 1, 0), ("b", 1, 0), ("c", 1, 0))
    assert sum(bool(future.exception()) for future in futures) == 1


def test_streams_of_any_length_give_the_same_in_batches_and_leave_their_core_meanwhile(tmp_path):
    program = storage.load(stored(tmp_path), instruction_sets.float32(), 1)
    device, slots = Device(99, lambda batch: [s.run(tile) for s, tile in batch]), CoreSlots(1)

    def batched_state(conditioning):
        def run(tile):
            with slots.released() as slot:
                return device.batcher.submit((state, tile), 1, slot)

        state = program.state(conditioning)
        return SimpleNamespace(run=run)

    def stream(frames):
        with slots.take(Deadline(frames)):
            batched = SimpleNamespace(layout=program.layout, state=batched_state)
            return whole(batched, inputs(frames, frames))

    with ThreadPoolExecutor(6) as threads:
        results = threads.map(stream, lengths := (40, 1, 17, 3, 29, 8))
        until(lambda: device.batches and device.batcher.waiting == 5)
        device.go.set()
    for frames, result in zip(lengths, results, strict=True):
        assert np.array_equal(result, whole(program, inputs(frames, frames)))
    waited = [tile.frames for _, tile in device.batches[1]]
    assert len(waited) >= 5 and waited == sorted(waited)


def test_a_pool_reuses_its_blocks_and_keeps_what_it_has_when_the_device_is_full(monkeypatch):
    def allocate():
        if pool.count == 3:
            raise OutOfMemory("full")
        return object()

    pool = pools.Pool(allocate)
    pool.give_back(first := pool.take())
    assert pool.take() is first and pool.count == 1
    with pytest.raises(OutOfMemory):
        pool.reserve(4)
    pool.reserve(3)
    assert len({first, pool.take(), pool.take()}) == 3
    monkeypatch.setattr(pools, "WAIT_S", 60)
    threading.Timer(0.05, pool.give_back, [first]).start()
    assert pool.take() is first
    monkeypatch.setattr(pools, "WAIT_S", 0.01)
    with pytest.raises(OutOfMemory):
        pool.take()

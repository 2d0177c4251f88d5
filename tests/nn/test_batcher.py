"""Batching and the pool of memory, with the processor in the place of a GPU."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from layers import inputs, stored, whole
from support import until
from voicekit.errors import OutOfMemory
from voicekit.nn import pool as pools
from voicekit.nn.batcher import Batcher
from voicekit.nn.cpu import instruction_sets, storage
from voicekit.process.slots import CoreSlots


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
        """The futures of (item, size, deadline) requests, which come while the device is busy."""
        with ThreadPoolExecutor(len(requests) + 1) as threads:
            threads.submit(self.batcher.submit, "first", 1, 0)
            until(lambda: self.batches)
            futures = [threads.submit(self.batcher.submit, *request) for request in requests]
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
            with slots.released() as deadline_s:
                return device.batcher.submit((state, tile), 1, deadline_s)

        state = program.state(conditioning)
        return SimpleNamespace(run=run)

    def stream(frames):
        with slots.take(deadline_s=frames):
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

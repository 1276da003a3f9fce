"""The threads that the passes and the folds share."""

import threading

import numba
import pytest

from genesieve.threads import thread_each


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setattr(numba, "get_num_threads", lambda: 2)


def test_tasks_may_share_out_tasks_of_their_own():
    both_started, done = threading.Barrier(2, timeout=30), []

    def outer(first):
        both_started.wait()
        thread_each(done.append, range(first, first + 5))

    thread_each(outer, [0, 5])
    assert sorted(done) == list(range(10))


def test_an_error_on_another_thread_reaches_the_caller():
    both_started, caller = threading.Barrier(2, timeout=30), threading.current_thread()

    def fail_elsewhere(_):
        both_started.wait()
        if threading.current_thread() is not caller:
            raise MemoryError

    with pytest.raises(MemoryError):
        thread_each(fail_elsewhere, range(2))

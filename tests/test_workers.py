import os
import signal
import time

import pytest

from pipeline_core.export.formats import export
from pipeline_core.lessons.links import parse_view
from pipeline_core.workers import Pool, WorkerError


def test_work_happens_in_another_process_which_is_used_again():
    pool = Pool(1, 60, 0)
    assert pool.call(os.getpid) == pool.call(os.getpid) != os.getpid()
    with pytest.raises(ValueError, match="invalid literal"):
        pool.call(int, "x")


@pytest.mark.slow
@pytest.mark.parametrize(("seconds", "job"), [(0.1, (time.sleep, 600)), (60, (bytearray, 2**31))])
def test_work_past_a_cap_ends_and_the_pool_lives_on(seconds, job):
    pool = Pool(1, seconds, 0)
    with pytest.raises(WorkerError, match="exhausted"):
        pool.call(*job)
    pool.seconds = 60
    assert pool.call(abs, -3) == 3


@pytest.mark.slow
def test_a_visitor_who_leaves_stops_the_work():
    pool = Pool(1, 60, 0)
    first = pool.call(os.getpid)

    def leave(share):
        if share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pool.call(export, parse_view("shuffle"), "gif", 1, progress=leave)
    assert pool.call(os.getpid) != first


@pytest.mark.slow
@pytest.mark.parametrize(
    ("job", "error"),
    [((signal.raise_signal, signal.SIGKILL), "killed"), ((divmod, 1, 0), "crashed")],
)
def test_a_fault_of_the_servers_is_not_called_a_limit(job, error):
    pool = Pool(1, 60, 0)
    with pytest.raises(WorkerError, match=error):
        pool.call(*job)
    assert pool.call(abs, -3) == 3

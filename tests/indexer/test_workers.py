import multiprocessing
import os
import signal

import pytest

from catalog.records import Analysis
from indexer.settings import Settings
from indexer.workers import analyse_in_workers
from training import scenes
from training.encoding import write_video


@pytest.mark.parametrize(("blow", "cause"), [("SIGKILL", "crashed"), ("SIGSTOP", "no progress")])
def test_a_worker_that_dies_or_hangs_costs_only_its_file(tmp_path, bulletin, blow, cause):
    second = write_video(tmp_path / "second.mp4", scenes.street(5))
    last_reports = {}
    for path, report in analyse_in_workers([bulletin, second], Settings(), 1, stall_seconds=6):
        if not last_reports:
            (worker,) = multiprocessing.active_children()
            os.kill(worker.pid, getattr(signal, blow))
        last_reports[path] = report
    assert cause in last_reports[bulletin].cause
    assert isinstance(last_reports[second], Analysis)
    assert not multiprocessing.active_children()

from contextlib import suppress

import pytest

from sgg_ros import throttle


@pytest.mark.parametrize(("fails", "due_s"), [(False, 100 + 10 * 2 + 3), (True, 160)])
def test_work_is_due_again_by_its_duration_or_after_a_failure_by_the_retry_time(monkeypatch, fails, due_s):
    now_s = 100
    monkeypatch.setattr(throttle, "monotonic", lambda: now_s)
    work = throttle.Throttle(stretch=10, rest_s=3)
    assert work.is_due()
    with suppress(OSError), work.timing(retry_s=60):
        now_s += 2
        if fails:
            raise OSError
    now_s = due_s - 1
    assert not work.is_due()
    now_s = due_s
    assert work.is_due()

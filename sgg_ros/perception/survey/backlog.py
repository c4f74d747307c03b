"""What passes from the quick path's thread to the slow path's."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition
from typing import Generic, TypeVar

Job = TypeVar("Job")


class Backlog(Generic[Job]):
    """The newest job of each camera. An urgent one, which a search waits for, yields only to another such."""

    def __init__(self) -> None:
        self._jobs: dict[int, tuple[Job, bool]] = {}
        self._urgent_at_work: int | None = None
        self._changed = Condition()

    def put(self, camera: int, job: Job, is_urgent: bool) -> None:
        with self._changed:
            if is_urgent or not (camera in self._jobs and self._jobs[camera][1]):
                self._jobs[camera] = job, is_urgent
                self._changed.notify()

    def is_awaited(self, camera: int) -> bool:
        """Whether an urgent job of this camera waits, or is being worked on."""
        with self._changed:
            return self._urgent_at_work == camera or (camera in self._jobs and self._jobs[camera][1])

    @contextmanager
    def next_job(self) -> Iterator[Job]:
        """Wait for a job. The cameras take turns."""
        with self._changed:
            self._changed.wait_for(lambda: self._jobs)
            job, is_urgent = self._jobs.pop(camera := next(iter(self._jobs)))
            self._urgent_at_work = camera if is_urgent else None
        try:
            yield job
        finally:
            self._urgent_at_work = None

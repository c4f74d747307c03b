"""A node that is killed now and then and restarted as the launch file does, and what became of it."""

import re
import statistics
from pathlib import Path
from time import monotonic

import psutil

_RESPAWN_DELAY_S = 2.0


class KeptNode:
    """While the run's progress, from 0 to 1, is within `stretch`, it is spared and its memory measured."""

    def __init__(self, system, name, stretch, fault):
        self._system, self.name, self._stretch, self._fault = system, name, stretch, fault
        self.is_active, self.kills, self.cpu_s = False, 0, 0.0
        self._dead_s, self._sampled_s, self._resident_mb, self._tracebacks, self._cpu_s = (
            None,
            0.0,
            [],
            0,
            0.0,
        )

    def is_spared(self, progress):
        return self._stretch[0] <= progress <= self._stretch[1]

    def hear(self, state):
        self.is_active = state == "active" and self._dead_s is None

    def kill(self):
        self.kills += 1
        self._bury()

    def tend(self, progress):
        if self._dead_s is not None:
            if monotonic() > self._dead_s + _RESPAWN_DELAY_S:
                self._system.respawn(self.name)
                self._dead_s, self._tracebacks, self._cpu_s = None, 0, 0.0
        elif (status := (process := self._system.processes[self.name]).poll()) is not None:
            self._fault(f"{self.name} exited with {status}: {self._system.log(self.name)[-2000:]}")
            self._bury()
        elif monotonic() > self._sampled_s + 1:
            self._sampled_s, watched = monotonic(), psutil.Process(process.pid)
            cpu_s = sum(watched.cpu_times()[:2])
            self.cpu_s, self._cpu_s = self.cpu_s + cpu_s - self._cpu_s, cpu_s
            self.read_log()
            if self.is_spared(progress):
                self._resident_mb.append(_resident_mb(process.pid))

    def memory_mb(self):
        """The median of each sixth of its stretch."""
        count = len(self._resident_mb)
        sixths = (self._resident_mb[count * i // 6 : count * (i + 1) // 6] for i in range(6))
        return [round(statistics.median(each), 1) for each in sixths if each]

    def read_log(self):
        """NumPy's warnings count too: they mean that a bad number got past the checks."""
        found = re.findall(r"(?s)(?:Traceback|\S+ RuntimeWarning).*?(?=\n\[|\Z)", self._system.log(self.name))
        for text in found[self._tracebacks :]:
            self._fault(f"{self.name} printed {text}")
        self._tracebacks = len(found)

    def _bury(self):
        self._system.kill(self.name)
        self.read_log()
        self._dead_s, self.is_active = monotonic(), False


def _resident_mb(pid):
    """With DDS's shared memory, but without the pages of files, which the kernel drops as it likes."""
    status = Path(f"/proc/{pid}/status").read_text()
    return sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", status))) * 1024 / 1e6

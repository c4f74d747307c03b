"""A second machine for tests: its own network and shared memory, a clock that is off, and a lossy link."""

import json
import os
import subprocess
import time
from pathlib import Path

_PATH = {**os.environ, "PATH": os.environ["PATH"] + ":/usr/sbin"}
# Before fragments are put together, so that it is packets that are lost, as on Wi-Fi.
_LOSS = """table ip lossy {{ chain arrivals {{
    type filter hook prerouting priority -500
    iifname "{end}" counter
    iifname "{end}" numgen random mod 100 < {percent} counter drop
}}
}}"""


def _run(*command, **options):
    return subprocess.run(command, check=True, env=_PATH, text=True, stdout=subprocess.PIPE, **options).stdout


class Workstation:
    """It is linked only to the tests' own network, by a veth pair."""

    def __init__(self, loss_percent, skew_s):
        hold = "mount -t tmpfs tmpfs /dev/shm && echo ready && exec cat"
        self._holder = subprocess.Popen(
            ["unshare", "--net", "--mount", "sh", "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self._holder.stdout.readline() == b"ready\n"
        there = ["nsenter", "--target", str(self._holder.pid), "--net", "--mount"]
        self._sides = {"robot": [], "desk": there}
        _run("ip", "link", "add", "name", "robot", "type", "veth", "peer", "name", "desk", "netns", there[2])
        _run(*there, "ip", "link", "set", "lo", "up")
        for host, (end, side) in enumerate(self._sides.items(), 1):
            _run(*side, "ip", "address", "add", f"192.0.2.{host}/24", "dev", end)
            _run(*side, "ip", "link", "set", "dev", end, "up")
            _run(*side, "nft", "-f", "-", input=_LOSS.format(end=end, percent=loss_percent))
        # DDS ignores an interface that is not yet running, which takes the kernel up to a second.
        while not all(
            "state UP" in _run(*side, "ip", "link", "show", "dev", end) for end, side in self._sides.items()
        ):
            time.sleep(0.05)
        [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
        clock = f"LD_PRELOAD={library}", f"FAKETIME={skew_s:+}", "FAKETIME_DONT_FAKE_MONOTONIC=1"
        self.command = [*there, "env", *clock]

    def packets(self, end):
        """How many came to "robot" or "desk", and how many of them were dropped."""
        listed = json.loads(_run(*self._sides[end], "nft", "--json", "list", "table", "ip", "lossy"))
        steps = [step for each in listed["nftables"] if "rule" in each for step in each["rule"]["expr"]]
        return [step["counter"]["packets"] for step in steps if "counter" in step]

    def close(self):
        _run("nft", "delete", "table", "ip", "lossy")
        _run("ip", "link", "delete", "dev", "robot")
        self._holder.communicate()

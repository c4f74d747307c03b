"""A topic passed on as by a bad network and a bad publisher."""

import random
from collections import Counter
from time import monotonic

from nodes.spoiling import faults_of, spoiled

from sgg_ros.nodes.runtime.endpoints import LATCHED

SHARE = 0.03  # of the messages, for each of the three faults
_LONGEST_DELAY_S = 5.0
_REPEAT_S = 3.0


class FaultyLink:
    """From `source` to `faulty/NAME`. `passed` hears what goes out in any form, `lost` each fault.

    DDS never loses a latched message for good, so here the last one is sent again and again.
    """

    def __init__(self, node, kind, source, name, seed, is_latched):
        self._random, self._is_latched = random.Random(f"{seed} {name}"), is_latched
        qos = LATCHED if is_latched else 10
        self._publisher = node.create_publisher(kind, f"faulty/{name}", qos)
        node.create_subscription(kind, source, self._receive, qos)
        self._held, self._last, self._repeat_s = [], None, 0.0
        self.counts, self.is_cut = Counter(), False
        self.passed = self.lost = lambda message: None

    def tend(self):
        now_s = monotonic()
        for held in [each for each in self._held if each[0] < now_s]:
            self._held.remove(held)
            self._pass(held[1])
        if self._is_latched and self._last and now_s > self._repeat_s:
            self._receive(self._last)

    def _receive(self, message):
        self._last, self._repeat_s = message, monotonic() + _REPEAT_S
        [fate] = self._random.choices(
            ["dropped", "delayed", "malformed", "whole"], [SHARE] * 3 + [1 - 3 * SHARE]
        )
        fate = "dropped" if self.is_cut else fate
        self.counts[fate] += 1
        (self._pass if fate == "whole" else self.lost)(message)
        if fate == "delayed":
            self._held.append((monotonic() + self._random.uniform(0, _LONGEST_DELAY_S), message))
        elif fate == "malformed":
            self._publisher.publish(spoiled(message, self._random.choice(list(faults_of(message).values()))))
            self.passed(message)

    def _pass(self, message):
        self._publisher.publish(message)
        self.passed(message)

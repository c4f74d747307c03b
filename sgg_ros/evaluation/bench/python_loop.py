"""Times one side through Python: `CLIP ours SETTINGS` or `CLIP stock MODEL HEIGHT WIDTH`."""

import json
import sys
from collections.abc import Callable
from pathlib import Path

from sgg_ros.evaluation.bench.clip import read_clip
from sgg_ros.evaluation.bench.measure import peak_mb, times_of
from sgg_ros.sensing.frame import Frame

_WARM_UP = 4  # untimed frames, in which a runtime compiles or records the network


def _side(name: str, *arguments: str) -> Callable[[Frame], object]:
    if name == "ours":
        from sgg_ros.perception import Perception
        from sgg_ros.perception.settings import PerceptionSettings

        return Perception(PerceptionSettings.model_validate_json(arguments[0])).perceive
    from sgg_ros.evaluation.bench.stock import StockDetector

    detector = StockDetector(arguments[0], int(arguments[1]), int(arguments[2]))
    return lambda frame: detector.detect(frame.color)


if __name__ == "__main__":
    frames = read_clip(Path(sys.argv[1]))
    times_s = times_of(_side(*sys.argv[2:]), frames[:1] * _WARM_UP + frames)[_WARM_UP:]
    print(json.dumps({"times_s": times_s, "peak_mb": peak_mb()}))

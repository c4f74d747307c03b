"""Making a detector quick on this CPU: export it, quantise it, and keep the quickest form that agrees."""

import io
import logging
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.metadata import version
from typing import Any

import nncf
import numpy as np
import openvino
import torch
from numpy.typing import NDArray

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.files import DATA
from sgg_ros.perception.detectors.agreement import count_matches
from sgg_ros.perception.detectors.canvas import resized
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.detectors.networks import DetectorNetwork, load_network
from sgg_ros.perception.detectors.openvino_detector import ExportRecord, OpenVinoDetector
from sgg_ros.perception.detectors.torch_detector import TorchDetector
from sgg_ros.progress import console, progress
from sgg_ros.sensing.images import read_color

_MIN_AGREEMENT = 0.92  # the share of confident detections that int8 must keep, and not invent
_MIN_DETECTIONS = 20  # with fewer in the frames for checking, int8 cannot be judged
_TIMED_ROUNDS = 6  # the first one compiles, and other programs may disturb several
_Runtime = OpenVinoDetector | TorchDetector
_log = logging.getLogger(__name__)


def prepare(card: ModelCard, longest_px: int) -> tuple[openvino.Model | None, ExportRecord]:
    console().print(f"Preparing {card.name} for this CPU. It takes a minute or two, once.")
    with progress() as bars, quietly():
        task = bars.add_task("loading the detector", total=5)
        network = load_network(card, longest_px)
        quickest = _quickest(network, lambda doing: bars.update(task, advance=1, description=doing))
    if quickest:
        return quickest
    _log.warning("%s has no quicker form that agrees with it, so it runs on torch", card.name)
    return None, ExportRecord(precision=None, canvas=network.canvas, failed_on_torch=version("torch"))


def _quickest(
    network: DetectorNetwork, announce: Callable[[str], None]
) -> tuple[openvino.Model, ExportRecord] | None:
    canvas = network.canvas
    calibration = [canvas.draw(color) for color in _frames("calibrate")]
    # Mirrored and cut to 16:9 they are new frames, and prove that the export is not tied to one shape.
    checks = [variant for color in _frames("check") for variant in (color, color[60:-60, ::-1])]
    # Scaled beforehand, they are the same pixels for each runtime.
    checks = [resized(color, canvas.scaled_size(*color.shape[:2])) for color in checks]
    announce("running the original")
    original = TorchDetector(network, "cpu", optimize=False)
    expected = [original.detect([color])[0] for color in checks]
    try:
        announce("exporting")
        model = _export(network, calibration[0])
        fp32 = OpenVinoDetector(model, canvas, "fp32")
        # A model that finds little in these frames can be neither calibrated nor checked on them.
        can_check = count_matches(expected, expected)[1] >= _MIN_DETECTIONS
        # Without VNNI, sums of 8-bit products can overflow; 7-bit weights cure that.
        for overflow_fix in (nncf.OverflowFix.FIRST_LAYER, nncf.OverflowFix.ENABLE) if can_check else ():
            announce("calibrating int8")
            int8 = OpenVinoDetector(_quantize(model, calibration, overflow_fix), canvas, "int8")
            announce("checking it against the original")
            if not _is_quicker(int8, [fp32, original], checks[0]):  # on Arm, OpenVINO only simulates int8
                break
            if _finds_the_same(expected, int8.detect(checks)):
                return int8.model, ExportRecord(precision="int8", canvas=canvas)
        if _scores_the_same(expected, fp32.detect(checks)) and _is_quicker(fp32, [original], checks[0]):
            return model, ExportRecord(precision="fp32", canvas=canvas)
    except (MemoryError, OSError):  # may pass, so it must not be cached as the model's fault
        raise
    except Exception as error:  # exporters fail in many ways on a model that they do not know
        _log.warning("the detector cannot be converted: %.200s", error)
    return None


def _is_quicker(detector: OpenVinoDetector, rivals: list[_Runtime], color: Pixels) -> bool:
    """Time them in turns, and compare their best times, so that a busy spell favours none of them."""

    def time_s(each: _Runtime) -> float:
        start_s = time.perf_counter()
        each.detect([color])
        return time.perf_counter() - start_s

    rounds_s = [[time_s(each) for each in (detector, *rivals)] for _ in range(_TIMED_ROUNDS)]
    return bool(np.min(rounds_s, axis=0).argmin() == 0)


def _frames(purpose: str) -> list[Pixels]:
    return [read_color(path) for path in sorted((DATA / "calibration").glob(f"{purpose}_*.jpg"))]


def _export(network: DetectorNetwork, color: Pixels) -> openvino.Model:
    has_one_size = network.canvas.fixed or network.canvas.padded
    sides = None if has_one_size else ({1: torch.export.Dim.AUTO, 2: torch.export.Dim.AUTO},)
    return exported(network, color[None], sides)


@contextmanager
def quietly() -> Iterator[None]:
    """Silence the exporters. NNCF draws its own bars on standard output, which belongs to the result."""
    for library in "nncf", "torch.utils.cpp_extension", "torch.fx.experimental.symbolic_shapes":
        logging.getLogger(library).setLevel(logging.ERROR)
    with redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def exported(network: torch.nn.Module, batch: NDArray[Any], dynamic_shapes: Any = None) -> openvino.Model:
    example = (torch.from_numpy(batch),)
    program = torch.export.export(network, example, dynamic_shapes=dynamic_shapes, strict=False)
    level = logging.root.level
    try:
        return openvino.convert_model(program)
    finally:
        logging.root.setLevel(level)  # it would leave all later warnings silenced


def _quantize(model: openvino.Model, colors: list[Pixels], overflow_fix: nncf.OverflowFix) -> openvino.Model:
    """Quantise only the convolutions, which are most of the work. An int8 transformer loses detections."""
    convolutional: set[str] = set()
    for node in reversed(model.get_ordered_ops()):
        if "Convolution" in node.get_type_name() or node.get_friendly_name() in convolutional:
            convolutional.add(node.get_friendly_name())
            convolutional.update(value.node.get_friendly_name() for value in node.input_values())
    others = {node.get_friendly_name() for node in model.get_ops()} - convolutional
    return nncf.quantize(
        model,
        nncf.Dataset([color[None] for color in colors]),
        preset=nncf.QuantizationPreset.MIXED,
        subset_size=len(colors),
        ignored_scope=nncf.IgnoredScope(sorted(others), types=["MatMul"], validate=False),
        advanced_parameters=nncf.AdvancedQuantizationParameters(overflow_fix=overflow_fix),
    )


def _finds_the_same(expected: list[Floats], found: list[Floats]) -> bool:
    """Whether the export neither loses confident detections nor invents them."""
    counts = count_matches(expected, found), count_matches(found, expected)
    return all(matched >= _MIN_AGREEMENT * total for matched, total in counts)


def _scores_the_same(expected: list[Floats], found: list[Floats]) -> bool:
    """Compare sorted outputs, since queries that nearly tie may change their order, or be replaced."""
    pairs = zip(expected, found, strict=True)
    same = [np.allclose(np.sort(one, axis=0), np.sort(other, axis=0), atol=0.01) for one, other in pairs]
    return sum(same) >= 0.75 * len(same)

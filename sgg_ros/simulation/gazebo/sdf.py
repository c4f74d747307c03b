"""Any SDF world, with our robot put into it."""

import math
import os
import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from sgg_ros.errors import InputError
from sgg_ros.files import DATA, reading, replacing
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.sensing.spacing import FRAME_EVERY_M, FRAME_EVERY_RAD

SIM = DATA / "sim"
SUFFIXES = ".sdf", ".world"

_COMMENT = re.compile(rb"(?s)<!--.*?(-->|\Z)")
_WHEEL_M = 0.05  # a wheel's radius in robot.sdf
_LEEWAY_M = 0.03  # the body is this much slimmer than the profile, since it follows a path inexactly


def with_robot(path: Path, profile: RobotProfile, start: Pose2D) -> Element:
    """The file's contents, fit to be saved in another folder."""
    sdf = _read(path)
    if (world := sdf.find("world")) is None:
        raise InputError(f"{path}: it has no <world>")
    for element in sdf.iter():
        name = (element.text or "").strip() if element.tag == "uri" or element.tag.endswith("_map") else ""
        if name and os.path.exists(path.parent / name):  # noqa: PTH110 (never raises)
            element.text = str(path.parent.resolve() / name)
    # By the last word, which Ignition's older names share.
    present = {plugin.get("name", "").rpartition(":")[2] for plugin in sdf.iter("plugin")}
    for plugin in ElementTree.parse(SIM / "world.sdf").iter("plugin"):
        if plugin.attrib["name"].rpartition(":")[2] not in present:
            world.append(plugin)
    world.append(_robot(profile, start))
    return sdf


def write_sdf(sdf: Element, path: Path) -> None:
    ElementTree.indent(sdf)
    with replacing(path) as draft:
        ElementTree.ElementTree(sdf).write(draft, "utf-8", xml_declaration=True)


def _read(path: Path) -> Element:
    """Parse XML as loosely as Gazebo, which allows `--` in a comment and reads `gz:name` as one word."""
    tree, parser = ElementTree.TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = tree.start, tree.end
    parser.CharacterDataHandler = tree.data
    with reading(path):
        try:
            text = _COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), path.read_bytes())
            parser.Parse(text.lstrip(), True)
        except expat.ExpatError as error:
            raise ValueError(f"not XML: {error}") from error
    return tree.close()


def _robot(profile: RobotProfile, start: Pose2D) -> Element:
    body_m = profile.radius_m - _LEEWAY_M
    reach_m, mast_m = max(body_m - _WHEEL_M, 0.02), max(profile.camera_height_m - 0.1, 0.01)
    # As often as frames are due at full speed. More would only slow a computer that has no GPU.
    rate_hz = max(profile.speed_m_s / FRAME_EVERY_M, profile.turn_rad_s / FRAME_EVERY_RAD)
    template = (SIM / "robot.sdf").read_text()
    filled = template.format(
        **profile.model_dump(),
        **vars(start),
        body_m=body_m,
        # Drawn half under the floor, and so flat that a low camera does not see it.
        shell_m=min(0.36, profile.camera_height_m / 2.5),
        reach_m=reach_m,
        track_m=2 * reach_m,
        mast_m=mast_m,
        mast_middle_m=0.1 + mast_m / 2,
        camera_tilt_rad=math.radians(profile.camera_tilt_deg),
        camera_fov_rad=math.radians(profile.camera_fov_deg),
        frame_rate_hz=math.ceil(rate_hz),
    )
    return ElementTree.fromstring(filled)

"""The environment variables that give DDS room for full-size images and keep us off shared-memory ports."""

from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

HEAR_DRIVERS = "camera_node", "sgg_node"  # the nodes that may subscribe to a camera's driver
SIMULATE = "sim_node", "bridge_node"  # the nodes that publish a simulator's images
SMALL_BUFFER = (
    "Full-size images from a best-effort driver will be lost: net.core.rmem_max is small."
    " Run `sudo sysctl -w net.core.rmem_max=16777216`, and launch again."
)
_BUFFER_LIMIT = Path("/proc/sys/net/core/rmem_max")
_ENOUGH_BYTES = 4 * 2**20  # with Linux's usual 208 kB, a reliable driver does better through shared memory
_PROFILE_VARIABLES = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"  # versions 2 and 3
_FOLDER = Path(__file__).parents[1]
_FOR_IMAGES = _FOLDER / "camera_receiver.xml"
_TRANSPORT_VARIABLES = "FASTDDS_BUILTIN_TRANSPORTS", "ROS_LOCALHOST_ONLY", "ROS2_EASY_MODE"
# Cyclone DDS asks for 1 MiB by itself. With `min` in place of `max`, it would not start if refused.
_CYCLONE_BUFFER = (
    '<CycloneDDS><Domain id="any"><Internal><SocketReceiveBufferSize max="16MiB"/></Internal></Domain>'
    "</CycloneDDS>"
)


def for_process(name: str, environment: Mapping[str, str]) -> dict[str, str]:
    """What a node or a command adds to its own environment. A profile from the launch file stands."""
    if name in HEAR_DRIVERS:
        return for_receiving(name, False, environment)
    return _with_profile(_FOR_IMAGES if name in SIMULATE else _FOLDER / "udp_only.xml", environment)


def for_own_images(environment: Mapping[str, str]) -> dict[str, str]:
    """What to add for both ends of a simulation's or a replay's images, which need no large buffer."""
    return _with_profile(_FOR_IMAGES, environment)


def for_receiving(executable: str, is_relayed: bool, environment: Mapping[str, str]) -> dict[str, str]:
    """What to add to the environment of a process that hears a driver, or the relay."""
    if _uses_cyclone(environment):  # the later of two settings wins, so the user's come last
        theirs = environment.get("CYCLONEDDS_URI", "").removeprefix(_CYCLONE_BUFFER).strip(",")
        return {"CYCLONEDDS_URI": f"{_CYCLONE_BUFFER},{theirs}".rstrip(",")}
    if is_relayed:
        needs_shared_memory = executable == "camera_node" and not allows_large_buffers()
        profile = "relay_link.xml" if needs_shared_memory else "relay_receiver.xml"
        return _with_profile(_FOLDER / profile, environment)
    return for_own_images(environment) if allows_large_buffers() else {}


def needs_sysctl(environment: Mapping[str, str]) -> bool:
    """Whether only the kernel's limit keeps a receiver from having a large buffer."""
    return not allows_large_buffers() and (_uses_cyclone(environment) or not _has_own_transports(environment))


def allows_large_buffers() -> bool:
    return _BUFFER_LIMIT.exists() and int(_BUFFER_LIMIT.read_text()) >= _ENOUGH_BYTES


def _with_profile(profile: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """What to add for Fast DDS to read this profile, unless the user has set up transports already."""
    if _has_own_transports(environment):
        return {}
    respelled = _FOLDER / "fastdds3" / profile.name
    files = profile, respelled if respelled.exists() else profile
    return dict(zip(_PROFILE_VARIABLES, map(str, files), strict=True))


def _uses_cyclone(environment: Mapping[str, str]) -> bool:
    return "cyclonedds" in environment.get("RMW_IMPLEMENTATION", "")


def _has_own_transports(environment: Mapping[str, str]) -> bool:
    return any(environment.get(name, "") not in ("", "0") for name in _TRANSPORT_VARIABLES) or any(
        _sets_anything(environment[name]) for name in _PROFILE_VARIABLES if environment.get(name)
    )


def _sets_anything(profile: str) -> bool:
    """Whether a profile has any value. A TurtleBot 4 always exports one that has only empty elements."""
    try:
        return bool("".join(ElementTree.parse(profile).getroot().itertext()).strip())
    except (OSError, ElementTree.ParseError):  # Fast DDS will say what is wrong with it
        return True

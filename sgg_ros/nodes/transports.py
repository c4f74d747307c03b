"""The environment variables that give DDS room for full-size images.

The launch plan imports this module, so it needs the standard library only.
"""

from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

SMALL_BUFFER = (
    "Full-size images from a best-effort driver will be lost: net.core.rmem_max is small."
    " Run `sudo sysctl -w net.core.rmem_max=16777216`, and launch again."
)
_BUFFER_LIMIT = Path("/proc/sys/net/core/rmem_max")
_ENOUGH_BYTES = 4 * 2**20  # with Linux's usual 208 kB, a reliable driver does better through shared memory
_PROFILE_VARIABLES = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
_TRANSPORT_VARIABLES = "FASTDDS_BUILTIN_TRANSPORTS", "ROS_LOCALHOST_ONLY"
# Cyclone DDS asks for 1 MiB by itself. With `min` in place of `max`, it would not start if refused.
_CYCLONE_BUFFER = (
    '<CycloneDDS><Domain id="any"><Internal><SocketReceiveBufferSize max="16MiB"/></Internal></Domain>'
    "</CycloneDDS>"
)


def for_receiving(executable: str, is_relayed: bool, environment: Mapping[str, str]) -> dict[str, str]:
    """What to add to the environment of a process that hears a driver, or the relay."""
    if _uses_cyclone(environment):  # the later of two settings wins, so the user's come last
        return {"CYCLONEDDS_URI": f"{_CYCLONE_BUFFER},{environment.get('CYCLONEDDS_URI', '')}".rstrip(",")}
    return with_profile(receiving_profile(executable, is_relayed), environment)


def with_profile(profile: Path | None, environment: Mapping[str, str]) -> dict[str, str]:
    """What to add for Fast DDS to read this profile, unless the user has set up transports already."""
    if not profile or _has_own_transports(environment):
        return {}
    names = [_PROFILE_VARIABLES[0], *(name for name in _PROFILE_VARIABLES if name in environment)]
    return dict.fromkeys(names, str(profile))


def receiving_profile(executable: str, is_relayed: bool) -> Path | None:
    """Fast DDS's settings for a process that hears a driver, or the relay that camera_node then is."""
    if is_relayed:
        is_roomy = executable == "camera_node" and allows_large_buffers()
        return Path(__file__).with_name("relay_receiver.xml" if is_roomy else "relay_link.xml")
    return Path(__file__).with_name("camera_receiver.xml") if allows_large_buffers() else None


def needs_sysctl(environment: Mapping[str, str]) -> bool:
    """Whether only the kernel's limit keeps a receiver from having a large buffer."""
    return not allows_large_buffers() and (_uses_cyclone(environment) or not _has_own_transports(environment))


def allows_large_buffers() -> bool:
    return _BUFFER_LIMIT.exists() and int(_BUFFER_LIMIT.read_text()) >= _ENOUGH_BYTES


def _uses_cyclone(environment: Mapping[str, str]) -> bool:
    return "cyclonedds" in environment.get("RMW_IMPLEMENTATION", "")


def _has_own_transports(environment: Mapping[str, str]) -> bool:
    return any(environment.get(name, "") not in ("", "0") for name in _TRANSPORT_VARIABLES) or any(
        _sets_anything(environment[name]) for name in _PROFILE_VARIABLES if environment.get(name)
    )


def _sets_anything(profile: str) -> bool:
    """A TurtleBot 4 always exports a profile that has elements, but no value in any of them."""
    try:
        return bool("".join(ElementTree.parse(profile).getroot().itertext()).strip())
    except (OSError, ElementTree.ParseError):  # Fast DDS will say what is wrong with it
        return True

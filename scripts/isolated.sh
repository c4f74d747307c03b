#!/usr/bin/env bash
# Run a command where no robot can hear it: on a loopback-only network, with its own shared memory,
# through which DDS would otherwise still reach the other processes of this computer.
set -euo pipefail

# Gazebo finds its peers by multicast, which loopback lacks by default.
prepare='(PATH=$PATH:/usr/sbin; ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo) &&
  mount -t tmpfs tmpfs /dev/shm && exec "$@"'
# Settings that lead to the user's robots would lead nowhere here.
# Without ROS_PYTHON_CHECK_FIELDS, Jazzy lets a message's field hold a value of the wrong type or range.
command=(env -u ROS_DOMAIN_ID -u ROS_DISCOVERY_SERVER -u ROS_STATIC_PEERS
  -u FASTRTPS_DEFAULT_PROFILES_FILE -u FASTDDS_DEFAULT_PROFILES_FILE -u CYCLONEDDS_URI
  SGG_ROS_ISOLATED=1 ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST HF_HUB_OFFLINE=1 ROS_PYTHON_CHECK_FIELDS=1 "$@")

if unshare --map-root-user --net --mount sh -c "$prepare" sh true 2>/dev/null; then
  exec unshare --map-root-user --net --mount sh -c "$prepare" sh "${command[@]}"
fi
# Ubuntu 24.04 keeps namespaces from ordinary users.
echo "Making a network namespace with sudo; the command itself runs as $(id -un)." >&2
exec sudo --preserve-env unshare --net --mount sh -c "$prepare" sh \
  setpriv --reuid "$(id -u)" --regid "$(id -g)" --init-groups env HOME="$HOME" "${command[@]}"

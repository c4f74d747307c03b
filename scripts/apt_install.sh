#!/usr/bin/env bash
# Install those of the named Debian or Ubuntu packages that are missing.
set -euo pipefail

missing=()
for package in "$@"; do
  [[ $(dpkg-query --show --showformat='${db:Status-Abbrev}' "$package" 2>/dev/null) == *ii* ]] ||
    missing+=("$package")
done
((${#missing[@]})) || exit 0

sudo=
((EUID == 0)) || sudo=sudo
echo "Installing system packages with ${sudo:+sudo }apt-get: ${missing[*]}"
$sudo apt-get update
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}"

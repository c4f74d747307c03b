#!/usr/bin/env bash
# Usage: conda_gazebo.sh PREFIX
# Install Gazebo Ionic with its Python bindings. `PREFIX/run COMMAND` then runs a command in that environment.
set -euo pipefail
prefix=$1

conda=$(command -v micromamba mamba conda | head -n 1) || true
if [[ -z $conda ]]; then
  echo "Installing Gazebo needs micromamba, mamba or conda: https://mamba.readthedocs.io" >&2
  exit 1
fi
rm -rf "$prefix"
"$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
  python=3.11 gz-sim9 gz-transport14-python gz-msgs11-python

# A sourced ROS distribution would bring its own libraries and its own Gazebo.
cat >"$prefix/run" <<'END'
#!/usr/bin/env bash
unset LD_LIBRARY_PATH PYTHONPATH GZ_CONFIG_PATH
CONDA_PREFIX=$(dirname "$0")
export CONDA_PREFIX PATH=$CONDA_PREFIX/bin:$PATH
for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do source "$script"; done
exec "$@"
END
chmod +x "$prefix/run"

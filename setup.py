"""pip reads pyproject.toml and colcon reads CMakeLists.txt. This serves tools that ask for setup.py."""

from setuptools import setup

setup()

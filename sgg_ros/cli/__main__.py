"""`python -m sgg_ros.cli`."""

from sgg_ros.cli import main

main()

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("SGG_ROS_DATA")
    if not folder:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("SGG_ROS_DATA does not name the public data")
    return Path(folder)

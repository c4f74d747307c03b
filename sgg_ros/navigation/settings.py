"""The settings for driving a real robot."""

from pydantic import Field

from sgg_ros.settings import Settings


class Nav2Settings(Settings):
    """Nav2's goal tolerances, and how long to wait for Nav2, frames and tf."""

    xy_tolerance_m: float = Field(0.25, ge=0.01, le=1, description="Nav2's xy_goal_tolerance.")
    yaw_tolerance_rad: float = Field(0.25, ge=0.01, le=1, description="Nav2's yaw_goal_tolerance.")
    stall_s: float = Field(
        30.0, ge=0.5, le=600, description="A goal is given up after this long without covering new ground."
    )
    settle_s: float = Field(0.3, ge=0, le=10, description="Time from a stop to the first frame that counts.")
    stale_frames_s: float = Field(
        5.0, ge=0.2, le=60, description="The robot stops when its newest view is this old."
    )
    stale_tf_s: float = Field(
        2.0, ge=0.2, le=60, description="The robot stops when tf has not located it for this long."
    )
    patience_s: float = Field(
        20.0, ge=0.5, le=3600, description="A search fails after waiting this long for frames, tf or Nav2."
    )

"""The settings of the controller and of the drive."""

from pydantic import Field, model_validator

from ..settings import Settings

# The defaults of these are published figures for other machines: good for advice, not for a crop.
NEEDED_TO_ARM = (
    "target_flowers_per_metre",
    "camera_lead_m",
    "trial_rpm",
    "trial_speed_m_s",
    "trial_removal",
)


class ControllerSettings(Settings):
    target_flowers_per_metre: float = Field(
        150.0, gt=0, le=1e6, description="Blossoms and buds to keep. May change at run time."
    )
    max_removal: float = Field(0.5, gt=0, le=0.9, description="The cap on the share removed.")
    visibility: float = Field(
        1.0, ge=0.1, le=2, description="Flowers that the camera counts, over those on the tree."
    )
    camera_lead_m: float = Field(
        2.0, ge=0.3, le=20, description="How far the camera is ahead of the spindle."
    )
    strike_width_m: float = Field(
        0.6, ge=0.1, le=3, description="The length of row that the strings strike at once."
    )
    ramp_time_s: float = Field(
        0.5, ge=0, le=5, description="How long the spindle takes to follow a command."
    )
    min_rpm: float = Field(150.0, ge=0, le=2000, description="The lowest working speed.")
    max_rpm: float = Field(450.0, gt=0, le=2000, description="The highest speed.")
    trial_rpm: float = Field(240.0, gt=0, le=2000, description="Spindle speed in a trial run.")
    trial_speed_m_s: float = Field(2.2, gt=0, le=8, description="Ground speed in that run.")
    trial_removal: float = Field(0.4, gt=0, lt=1, description="The share that it removed.")
    rpm_exponent: float = Field(2.0, ge=0.5, le=5, description="How removal rises with rpm.")
    speed_exponent: float = Field(
        0.5, ge=0, le=2, description="How removal falls with ground speed."
    )
    min_speed_m_s: float = Field(
        0.2, ge=0.05, le=2, description="Under this ground speed the spindle stops."
    )
    load_timeout_s: float = Field(0.75, ge=0.1, le=3, description="When row_load is stale.")
    odom_timeout_s: float = Field(0.5, ge=0.05, le=1, description="When odom is stale.")
    spindle_joint: str = Field(
        "", description="The spindle's name in joint_states. Empty if there is no feedback."
    )

    @model_validator(mode="after")
    def _limits_are_in_order(self) -> "ControllerSettings":
        if self.min_rpm > self.max_rpm:
            raise ValueError(f"min_rpm ({self.min_rpm:g}) is over max_rpm ({self.max_rpm:g})")
        return self


class DriveSettings(Settings):
    max_rpm: float = Field(450.0, gt=0, le=2000, description="Commands are clamped to this.")
    reverse: bool = Field(False, description="Send negative speeds, to turn the other way.")

"""The settings of the controller and of the drive."""

from typing import Literal

from pydantic import Field, model_validator

from ..settings import Settings

CHANGEABLE = (
    "target_flowers_per_metre",
    "target_flowers_per_tree",
    "trim_percent",
    "mode",
    "manual_rpm",
)
# The defaults of these are published figures for other machines: good for advice, not for a crop.
_NEEDED_TO_ARM = (
    "target_flowers_per_metre",
    "camera_lead_m",
    "trial_rpm",
    "trial_speed_m_s",
    "trial_removal",
)


class ControllerSettings(Settings):
    mode: Literal["automatic", "manual"] = Field(
        "automatic", description="`manual` turns at manual_rpm, for trials. A change disarms."
    )
    manual_rpm: float = Field(0.0, ge=0, le=2000, description="From min_rpm to max_rpm, or 0.")
    target_flowers_per_metre: float = Field(
        150.0, gt=0, le=1e6, description="Blossoms and buds to keep."
    )
    target_flowers_per_tree: float = Field(
        0.0, ge=0, le=1e6, description="Instead of a target per metre. 0 is unused."
    )
    tree_spacing_m: float = Field(
        1.0, ge=0.3, le=6, description="From trunk to trunk. Load is averaged over this length."
    )
    trim_percent: float = Field(
        0.0, ge=-50, le=50, description="Changes the share removed by this percentage of itself."
    )
    max_removal: float = Field(0.5, gt=0, le=0.9, description="The cap on the share removed.")
    min_flowers_per_branch_metre: float = Field(
        6.0, ge=0, le=1000, description="What a light branch keeps, per metre of wood. 0 is off."
    )
    band_bottom_m: float = Field(
        0.0, ge=0, le=10, description="The lowest height that is struck. 0 is the lowest in view."
    )
    band_top_m: float = Field(
        0.0, ge=0, le=10, description="The highest height that is struck. 0 is the highest in view."
    )

    camera_lead_m: float = Field(
        2.0, ge=0.3, le=20, description="How far the camera is ahead of the spindle."
    )
    strike_width_m: float = Field(
        0.6, ge=0.1, le=3, description="The length of row that the strings strike at once."
    )
    ramp_time_s: float = Field(
        0.5, ge=0, le=5, description="How long the spindle takes between rest and max_rpm."
    )
    min_rpm: float = Field(150.0, ge=0, le=2000, description="The lowest working speed.")
    max_rpm: float = Field(450.0, gt=0, le=2000, description="The highest speed.")

    visibility: float = Field(
        1.0, ge=0.1, le=2, description="Flowers that the camera counts, over those on the tree."
    )
    crowded_visibility: float = Field(
        1.0, ge=0.1, le=2, description="What visibility falls to at crowded_count_per_metre."
    )
    crowded_count_per_metre: float = Field(
        0.0, ge=0, le=1e5, description="As the camera counts it. 0 is one visibility at any load."
    )
    trial_rpm: float = Field(240.0, gt=0, le=2000, description="Spindle speed in a trial run.")
    trial_speed_m_s: float = Field(2.2, gt=0, le=8, description="Ground speed in that run.")
    trial_removal: float = Field(0.4, gt=0, lt=1, description="The share that it removed.")
    rpm_exponent: float = Field(2.0, ge=0.5, le=5, description="How removal rises with rpm.")
    speed_exponent: float = Field(
        0.5, ge=0, le=2, description="How removal falls with ground speed."
    )
    tried_min_rpm: float = Field(0.0, ge=0, le=2000, description="The trials' lowest rpm.")
    tried_max_rpm: float = Field(2000.0, gt=0, le=2000, description="The trials' highest rpm.")
    tried_min_speed_m_s: float = Field(0.0, ge=0, le=8, description="The slowest trial's speed.")
    tried_max_speed_m_s: float = Field(8.0, gt=0, le=8, description="The fastest trial's speed.")

    min_speed_m_s: float = Field(
        0.2, ge=0.05, le=2, description="Under this ground speed the spindle stops."
    )
    load_timeout_s: float = Field(0.75, ge=0.1, le=3, description="When row_load is stale.")
    odom_timeout_s: float = Field(0.5, ge=0.05, le=1, description="When odom is stale.")
    emergency_stop_timeout_s: float = Field(
        0.0, ge=0, le=5, description="When emergency_stop is stale. 0 if it is sent only on change."
    )
    spindle_joint: str = Field(
        "", description="The spindle's name in joint_states. Empty if there is no feedback."
    )

    @model_validator(mode="after")
    def _they_agree(self) -> "ControllerSettings":
        for low, high in (
            ("min_rpm", "max_rpm"),
            ("min_rpm", "tried_max_rpm"),
            ("tried_min_rpm", "max_rpm"),
            ("tried_min_rpm", "tried_max_rpm"),
            ("tried_min_speed_m_s", "tried_max_speed_m_s"),
            ("manual_rpm", "max_rpm"),
            *[("min_rpm", "manual_rpm")] * (self.manual_rpm > 0),
            *[("band_bottom_m", "band_top_m")] * (self.band_top_m > 0),
        ):
            if (under := getattr(self, low)) > (over := getattr(self, high)):
                raise ValueError(f"{low} ({under:g}) is over {high} ({over:g})")
        given = self.model_fields_set
        if self.target_flowers_per_tree and "target_flowers_per_metre" in given:
            raise ValueError("set target_flowers_per_metre or target_flowers_per_tree, not both")
        if self.target_flowers_per_tree and "tree_spacing_m" not in given:
            raise ValueError("target_flowers_per_tree needs tree_spacing_m")
        return self

    @property
    def target(self) -> float:
        """Flowers to keep on each metre of row."""
        return self.target_flowers_per_tree / self.tree_spacing_m or self.target_flowers_per_metre

    @property
    def working_rpm(self) -> tuple[float, float]:
        """The speeds that the spindle can hold and that the trials cover."""
        return max(self.min_rpm, self.tried_min_rpm), min(self.max_rpm, self.tried_max_rpm)

    @property
    def missing_to_arm(self) -> list[str]:
        if self.mode == "manual":
            return [] if self.manual_rpm else ["manual_rpm"]
        needed = _NEEDED_TO_ARM[bool(self.target_flowers_per_tree) :]
        return [name for name in needed if name not in self.model_fields_set]


class DriveSettings(Settings):
    max_rpm: float = Field(450.0, gt=0, le=2000, description="Commands are clamped to this.")
    reverse: bool = Field(False, description="Send negative speeds, to turn the other way.")

"""The detector's settings."""

from typing import Literal

from pydantic import Field

from ..detection.model_file import DEFAULT_MODEL
from ..detection.runtime_names import RuntimeName
from ..settings import Settings


class DetectorSettings(Settings):
    model: str = Field(DEFAULT_MODEL, description="A shipped model's name, or a model file.")
    runtime: RuntimeName = Field(
        "auto", description="What runs the model. `auto` takes the GPU if there is one."
    )
    camera_side: Literal["left", "right"] = Field(
        "left", description="Where the camera looks. It is level, and square to the row."
    )
    camera_roll_deg: Literal[0, 90, 180, 270] = Field(
        0,
        description="How far the picture must be turned clockwise for the trees to stand upright.",
    )
    camera_distance_m: float = Field(
        1.2, ge=0.3, le=5, description="From the camera to the line of trunks."
    )
    camera_height_m: float = Field(1.25, ge=0, le=5, description="From the ground to the camera.")
    reach_past_trunks_m: float = Field(
        0.7,
        ge=-0.25,
        le=2,
        description="Flowers further behind the line of trunks than this are not counted.",
    )
    field_of_view_deg: float = Field(
        67.0,
        ge=10,
        le=130,
        description="Across the picture's longer side. Used while there is no usable camera_info.",
    )

    @property
    def farthest_m(self) -> float:
        return self.camera_distance_m + self.reach_past_trunks_m

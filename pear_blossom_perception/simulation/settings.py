"""What kind of row to simulate."""

from typing import Literal

from pydantic import Field

from ..settings import Settings


class RowSettings(Settings):
    seed: int = Field(0, ge=0, description="Chooses the row.")
    system: Literal["spindle", "y_trellis"] = Field("spindle", description="The trees' form.")
    trees: int = Field(0, ge=0, description="How many there are. 0 is a row with no end.")
    tree_spacing_m: float = Field(1.0, ge=0.3, le=6, description="From trunk to trunk.")
    canopy_depth_m: float = Field(0.4, ge=0, le=1, description="Reach to each side of the trunks.")
    row_spacing_m: float = Field(3.5, ge=1.5, le=10, description="To the row behind.")
    flowers_per_tree: float = Field(280.0, ge=0, le=3000, description="The mean load.")
    load_cv: float = Field(0.4, ge=0, le=2, description="The loads' coefficient of variation.")
    bud_share: float = Field(0.25, ge=0, le=1, description="The share of flowers not yet open.")
    gap_share: float = Field(0.06, ge=0, le=1, description="The share of trees that are missing.")

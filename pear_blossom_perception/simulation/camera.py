"""A level camera that looks left at the simulated row."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..arrays import Array
from ..canopy.lens import Lens
from ..datasets.labels import Labels
from .backdrop import Backdrop
from .canvas import Canvas, Sprite, clearness
from .forms import Limb, supports
from .look import Look
from .row import flower_id, grow_tree
from .settings import RowSettings
from .spurs import REACH_M, draw_spur
from .wood import draw_limb

_TREES_BEHIND = 5  # the row behind repeats after this many
_STRIP_HEIGHT_M = 2.2  # of the picture of that row
_TREES_KEPT = 40  # drawn trees that stay in memory
_SUNNY = Look()


@dataclass(frozen=True)
class Rig:
    """The camera, its distance from the trunks, and its height over the ground."""

    lens: Lens = Lens.from_field_of_view(1280, 1080, 67.0)
    distance_m: float = 1.2
    height_m: float = 1.25
    exposure_s: float = 0.001


@dataclass(frozen=True)
class _Part:
    """A limb, or a spur's sprite: flat at the spur's depth, and drawn once for all frames.

    A post or wire is a limb with no `branch`.
    """

    depth: float
    points: Array
    shape: Limb | Sprite
    branch: int | None
    first_id: int = 0


class RowCamera:
    """Frames depend on the seed, position and speed alone, not on the order they are asked in."""

    def __init__(self, row: RowSettings, rig: Rig = Rig(), look: Look = _SUNNY) -> None:
        self.row, self.rig, self._look = row, rig, look
        rng = np.random.default_rng(row.seed)
        self._backdrop = Backdrop(rig.lens, rig.height_m, look, rng)
        far_side = rig.distance_m + row.canopy_depth_m
        self._sight_m = far_side * rig.lens.width / 2 / rig.lens.fx + 0.7 * row.tree_spacing_m
        self._trees: dict[int, list[_Part]] = {}
        self._behind = self._draw_row_behind()
        self._behind_clearness = clearness(self._behind)

    def frame(self, position_m: float, speed_m_s: float = 0.0) -> Array:
        """The BGR picture from `position_m` along the row."""
        return self._expose(self._draw(position_m, labelled=False), speed_m_s)

    def labelled_frame(self, position_m: float, speed_m_s: float = 0.0) -> tuple[Array, Labels]:
        """The picture, with the flowers and wood of the near row."""
        canvas = self._draw(position_m, labelled=True)
        return self._expose(canvas, speed_m_s), canvas.labels()

    def project(self, points: Array, position_m: float) -> Array:
        """Where (N, 3) places in the row show in the picture from `position_m`."""
        lens = self.rig.lens
        seen = (points[:, ::2] - [position_m, self.rig.height_m]) * [lens.fx, -lens.fy]
        return seen / (self.rig.distance_m + points[:, 1:2]) + [lens.cx, lens.cy]

    def _draw(self, position_m: float, labelled: bool) -> Canvas:
        canvas = Canvas(self._backdrop.draw(position_m), labelled)
        lens, period = self.rig.lens, self._behind.shape[1]
        slid = round(position_m * lens.fx / self._behind_m)
        for left in range(-(slid % period), lens.width, period):
            canvas.blend(self._behind, self._behind_clearness, left, self._behind_top)
        first, last = (position_m + np.array([-1, 1]) * self._sight_m) / self.row.tree_spacing_m
        parts = [part for index in range(round(first), round(last)) for part in self._tree(index)]
        self._paint(canvas, parts, lambda points: self.project(points, position_m))
        return canvas

    def _expose(self, canvas: Canvas, speed_m_s: float) -> Array:
        smear = abs(speed_m_s) * self.rig.exposure_s * self.rig.lens.fx / self.rig.distance_m
        pixels = cv2.cvtColor(canvas.pixels, cv2.COLOR_BGRA2BGR)
        if smear > 3:
            pixels, smear = cv2.blur(pixels, (round(smear), 1)), 0
        # A short smear joins the lens's own blur, as a Gaussian of the same variance.
        return cv2.GaussianBlur(pixels, (5, 3), np.sqrt(0.25 + smear**2 / 12), sigmaY=0.5)

    def _tree(self, index: int) -> list[_Part]:
        if index not in self._trees:
            if len(self._trees) == _TREES_KEPT:
                del self._trees[next(iter(self._trees))]
            self._trees[index] = self._parts(self.row, index, self.rig.distance_m)
        return self._trees[index]

    def _parts(self, row: RowSettings, index: int, distance_m: float) -> list[_Part]:
        tree = grow_tree(row, index)
        rng = np.random.default_rng([row.seed, abs(index), 1])
        parts = [
            _Part(distance_m + limb.points[:, 1].mean() + 0.05, limb.points, limb, 100 * index + n)
            for n, limb in enumerate(tree.limbs)
        ]
        for part in supports(row, index) if index >= 0 else []:
            parts.append(
                _Part(distance_m + part.points[:, 1].mean() + 0.1, part.points, part, None)
            )
        first_id = flower_id(index, 0)
        for spur in tree.spurs:
            depth = distance_m + spur.place[1]
            sprite = draw_spur(
                spur.flowers, spur.classes, self.rig.lens.fx / depth, self._look, rng
            )
            # A cluster stands out from its wood, and from the leaves beside it.
            proud = REACH_M if len(spur.flowers) else 0
            branch = 100 * index + spur.limb
            parts.append(_Part(depth - proud, spur.place[None], sprite, branch, first_id))
            first_id += len(spur.flowers)
        return parts

    def _paint(
        self, canvas: Canvas, parts: Iterable[_Part], project: Callable[[Array], Array]
    ) -> None:
        parts = sorted(parts, key=lambda part: -part.depth)
        seen = project(np.vstack([np.empty((0, 3)), *(part.points for part in parts)]))
        for part in parts:
            line, seen = seen[: len(part.points)], seen[len(part.points) :]
            if isinstance(part.shape, Sprite):
                x, y = line[0].tolist()
                canvas.paste(part.shape, x, y, part.branch or 0, part.first_id)
            else:
                radii = part.shape.radii * self.rig.lens.fx / part.depth
                draw_limb(canvas, line, radii, self._look, living=part.branch is not None)

    @property
    def _behind_m(self) -> float:
        return self.rig.distance_m + self.row.row_spacing_m

    @property
    def _behind_top(self) -> int:
        return round(
            self.rig.lens.cy
            - (_STRIP_HEIGHT_M - self.rig.height_m) * self.rig.lens.fy / self._behind_m
        )

    def _draw_row_behind(self) -> Array:
        """One flat strip that tiles: at that distance the canopy's own depth hardly shows."""
        row = self.row.model_copy(
            update={"seed": self.row.seed + 1_000_003, "gap_share": 0.0, "trees": 0}
        )
        px_per_m = self.rig.lens.fx / self._behind_m
        period = round(_TREES_BEHIND * row.tree_spacing_m * px_per_m)
        canvas = Canvas(np.zeros((round(_STRIP_HEIGHT_M * px_per_m), period, 4), np.uint8))
        trees = [self._parts(row, index, self._behind_m) for index in range(_TREES_BEHIND)]
        for shift, parts in [(-period, trees[-1]), (period, trees[0]), *((0, t) for t in trees)]:
            moved = [
                replace(part, points=part.points + [shift / px_per_m, 0, -_STRIP_HEIGHT_M])
                for part in parts
            ]
            self._paint(canvas, moved, lambda points: points[:, ::2] * [px_per_m, -px_per_m])
        return cv2.GaussianBlur(canvas.pixels, (3, 3), 0.6)

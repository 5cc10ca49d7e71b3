"""The colours of a day in the orchard, in BGR."""

from dataclasses import dataclass

import numpy as np

Colour = tuple[float, ...]


@dataclass(frozen=True)
class Look:
    """`contrast` runs from overcast (0.1) to hard sun (0.5); `cupping` from flat petals to cups.

    `petal_breadth`, from the midrib, and `stamen_reach` are shares of a blossom's radius.
    """

    petal: Colour = (246, 250, 251)
    anther: Colour = (62, 38, 112)
    eye: Colour = (70, 178, 168)
    calyx: Colour = (70, 165, 135)
    leaf: Colour = (48, 142, 98)
    bark: Colour = (58, 70, 86)
    post: Colour = (140, 146, 150)
    sky: Colour = (222, 168, 112)
    grass: Colour = (52, 128, 88)
    cloud: float = 0.4
    contrast: float = 0.26
    cupping: float = 0.3
    wrinkling: float = 0.015
    petal_breadth: float = 0.38
    stamen_reach: float = 0.48

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Look":
        def between(first: Colour, second: Colour, jitter: float) -> Colour:
            mix = np.add(first, rng.random() * np.subtract(second, first))
            return tuple((mix * rng.normal(1, jitter, 3)).clip(0, 255))

        bronze, spent, flushed = rng.random(3) < [0.25, 0.2, 0.3]
        return cls(
            petal=between((255, 255, 255), (200, 206, 207), 0.015),
            anther=between((60, 170, 205) if spent else (115, 75, 200), (35, 35, 50), 0.1),
            eye=between((70, 200, 180), (70, 95, 165) if flushed else (35, 115, 100), 0.06),
            calyx=between((90, 190, 165), (45, 60, 115) if bronze else (40, 125, 95), 0.06),
            leaf=between((45, 105, 140) if bronze else (30, 80, 48), (70, 175, 135), 0.08),
            bark=between((28, 30, 36), (100, 118, 138), 0.05),
            post=between((75, 100, 125), (190, 190, 188), 0.03),
            sky=between((205, 130, 70), (240, 228, 218), 0.03),
            grass=between((35, 95, 50), (85, 155, 135), 0.08),
            cloud=rng.uniform(0, 1.3),
            contrast=rng.uniform(0.1, 0.5),
            wrinkling=rng.uniform(0, 0.05),
            cupping=rng.uniform(0.05, 0.6),
            petal_breadth=rng.uniform(0.26, 0.48),
            stamen_reach=rng.uniform(0.3, 0.68),
        )


def paint(colour: Colour, brightness: float = 1.0) -> Colour:
    """An opaque BGRA colour."""
    return (colour[0] * brightness, colour[1] * brightness, colour[2] * brightness, 255)

"""The colours of a day in the orchard, in BGR."""

from dataclasses import dataclass

import numpy as np

Colour = tuple[float, ...]


@dataclass(frozen=True)
class Look:
    """`contrast` runs from overcast (0.1) to hard sun (0.5); `cupping` from flat petals to cups."""

    petal: Colour = (246, 250, 251)
    anther: Colour = (62, 38, 112)
    leaf: Colour = (48, 142, 98)
    bark: Colour = (58, 70, 86)
    sky: Colour = (222, 168, 112)
    grass: Colour = (52, 128, 88)
    cloud: float = 0.4
    contrast: float = 0.26
    cupping: float = 0.3

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Look":
        def between(first: Colour, second: Colour, jitter: float) -> Colour:
            mix = np.add(first, rng.random() * np.subtract(second, first))
            return tuple((mix * rng.normal(1, jitter, 3)).clip(0, 255))

        bronze = rng.random() < 0.2
        return cls(
            petal=between((255, 255, 255), (190, 198, 200), 0.015),
            anther=between((105, 70, 185), (35, 35, 50), 0.1),
            leaf=between((45, 105, 140) if bronze else (30, 80, 48), (70, 175, 135), 0.08),
            bark=between((28, 30, 36), (100, 118, 138), 0.05),
            sky=between((205, 130, 70), (240, 228, 218), 0.03),
            grass=between((35, 95, 50), (85, 155, 135), 0.08),
            cloud=rng.uniform(0, 1.3),
            contrast=rng.uniform(0.1, 0.5),
            cupping=rng.uniform(0.05, 0.6),
        )


def paint(colour: Colour, brightness: float = 1.0) -> Colour:
    """An opaque BGRA colour."""
    return (colour[0] * brightness, colour[1] * brightness, colour[2] * brightness, 255)

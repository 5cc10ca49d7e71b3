import cv2
import numpy as np
import pytest
from scipy import ndimage

from pear_blossom_perception.canopy.skeleton import pieces_of

AROUND = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]


def thinned(mask):
    """Guo and Hall's algorithm A1, on the whole picture at each pass."""
    mask = np.pad(mask, 1)
    while True:
        before = mask.copy()
        for turn in (0, 1):
            p2, p3, p4, p5, p6, p7, p8, p9 = (np.roll(mask, (-y, -x), (0, 1)) for y, x in AROUND)
            c = 1 * (~p2 & (p3 | p4)) + (~p4 & (p5 | p6)) + (~p6 & (p7 | p8)) + (~p8 & (p9 | p2))
            n1 = 1 * (p9 | p2) + (p3 | p4) + (p5 | p6) + (p7 | p8)
            n2 = 1 * (p2 | p3) + (p4 | p5) + (p6 | p7) + (p8 | p9)
            side = (p2 | p3 | ~p5) & p4 if turn else (p6 | p7 | ~p9) & p8
            mask = mask & ~((c == 1) & np.isin(np.minimum(n1, n2), (2, 3)) & ~side)
        if (mask == before).all():
            return mask[1:-1, 1:-1]


@pytest.mark.parametrize("seed", range(20))
def test_pieces_are_the_thinned_mask_between_its_junctions(seed):
    rng = np.random.default_rng(seed)
    mask = cv2.resize(rng.random((rng.integers(3, 30),) * 2), (70, 50)) > 0.55
    lines, block = thinned(mask), np.ones((3, 3), int)
    around = ndimage.convolve(1 * lines, block, mode="constant")
    lines &= around <= 3
    ends = lines & (ndimage.convolve(1 * lines, block, mode="constant") == 2)
    labels, _ = ndimage.label(lines, block)
    expected = [np.argwhere(labels == label)[:, ::-1] for label in np.unique(labels[ends])]

    points, starts = pieces_of(mask)
    pieces = np.split(points, starts[1:])[:-1]
    assert all((np.abs(np.diff(piece, axis=0)).max(1) == 1).all() for piece in pieces)
    assert sorted(sorted(piece.tolist()) for piece in pieces) == sorted(
        sorted(piece.tolist()) for piece in expected if len(piece) >= 3
    )

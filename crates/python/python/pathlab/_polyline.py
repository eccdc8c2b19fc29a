"""Paths between real-valued positions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Polyline:
    """A path of straight segments. As a sequence, it is its points."""

    points: NDArray[np.float64]
    """An n×2 array of (row, column) positions. The centre of the cell (0, 0) is (0.5, 0.5)."""
    cost: float
    """The length or, on terrain, the integral of the cell costs along the segments."""

    def __len__(self) -> int:
        return len(self.points)

    def __iter__(self) -> Iterator[tuple[float, float]]:
        return ((row, column) for row, column in self.points.tolist())

    def __getitem__(self, index: int) -> tuple[float, float]:
        row, column = self.points[index].tolist()
        return row, column

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polyline) and (list(self), self.cost) == (list(other), other.cost)

"""A map with its metadata."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._points import Points, convert_points
from ._polyline import Polyline


@dataclass(frozen=True, eq=False)
class Level:
    """A map and its metadata. A Pathfinder and the commands accept it directly."""

    free: NDArray[np.bool_]
    """True where a cell is passable."""
    costs: NDArray[np.float64] | None = None
    """The cost of each cell, with inf where it is blocked; None if the map has no terrain."""
    cost_rule: str | None = None
    """The rule that determines the cost of a step; None if the map has no terrain."""
    how: str | None = None
    """A description of how the file was interpreted."""
    resolution: float | None = None
    """For a ROS map, the metres per cell."""
    origin: tuple[float, float, float] | None = None
    """For a ROS map, the world x, y and yaw of its lower left corner."""
    transform: _native.Transform | None = None
    """The unit and the cell size of world coordinates. `resolution` and `origin` override it."""
    clearance_moves: tuple[str, ...] | None = None
    """The movement models whose paths keep the clearance of `radius`; None for every model."""

    def to_cell(self, position: ArrayLike) -> tuple[int, int] | NDArray[np.int64]:
        """The (row, column) of the cell at a world (x, y), or an n×2 array for n positions."""
        positions = np.array(position, np.float64, order="C")
        if positions.shape[-1:] != (2,) or positions.ndim > 2:
            raise TypeError(f"position must be (x, y) or an n by 2 array, not {positions.shape}")
        cells = self._require_transform()._to_cells(positions.reshape(-1, 2))
        return (int(cells[0, 0]), int(cells[0, 1])) if positions.ndim == 1 else cells

    def to_world(
        self, points: Points | _native.Path | Polyline, *, corner: bool = False
    ) -> NDArray[np.float64]:
        """The world (x, y) of a (row, column) point, or an n×2 array for n points or a path.

        A point is the centre of its cell or, with corner=True, the top left corner. A path gives
        its waypoints, which are corners if it is an any-angle path. A Polyline gives its points.
        """
        if isinstance(points, Polyline):
            return self._require_transform()._to_positions(np.ascontiguousarray(points.points))
        if isinstance(points, _native.Path):
            return self.to_world(points.waypoints, corner=points._has_corner_waypoints)
        grid_points = convert_points(points).astype(np.float64) + (0.0 if corner else 0.5)
        positions = self._require_transform()._to_positions(grid_points)
        is_one_point = np.asarray(points).shape == (2,)
        return positions.ravel() if is_one_point else positions

    def _check_clearance(self, moves: str) -> None:
        if self.clearance_moves is not None and moves.lower() not in self.clearance_moves:
            raise ValueError(
                f"the Level's radius holds only for {' and '.join(self.clearance_moves)} moves, "
                f'not {moves}; load the file again with moves="{moves}", or without moves='
            )

    def _get_transform(self) -> _native.Transform | None:
        if self.resolution is not None:
            shape = np.shape(self.free)
            return _native.Transform._from_ros_metadata(self.resolution, self.origin, shape)
        if self.transform is not None and self.transform.shape != np.shape(self.free):
            raise ValueError(
                f"transform is for a map of shape {self.transform.shape}, not {np.shape(self.free)}"
            )
        return self.transform

    def _require_transform(self) -> _native.Transform:
        transform = self._get_transform()
        if transform is None:
            raise ValueError(
                "only a ROS map, a georeferenced raster or a Tiled map has world coordinates"
            )
        return transform

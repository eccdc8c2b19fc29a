"""Finding paths on arrays."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import convert_map, convert_patch
from ._fields import (
    DistanceField,
    TrackedDistanceField,
    allocate_field,
    check_cost_limit,
    warn_of_blocked_sources,
    wrap_field,
)
from ._level import Level
from ._native import Finder, MapIndex, Navigator, Path
from ._options import FilePath, convert_options
from ._points import Points, convert_points
from ._polyline import Polyline

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from ._native import _Point


class _Options(TypedDict, total=False):
    """The constructor's options, for the methods that forward them."""

    algorithm: str
    moves: str
    costs: ArrayLike
    cost_rule: str
    agent_size: int | Iterable[int]
    radius: float | str
    inflation_radius: float | str
    inflation_decay: float
    inflation_cost: float
    straighten: bool


class Pathfinder(Finder):
    """An algorithm and its index for one map. Reuse it between queries; it is thread-safe.

    free: a boolean array that is True where a cell is passable, or a Level. It is copied.
    algorithm: a spec such as "astar:weight=1.5". The default is a fast optimal algorithm.
    moves: "octile" (the default), "octile-cut", "octile-squeeze", "four", "king" or "any-angle".
    costs: an array of cell costs, in which a blocked cell is inf, NaN or masked.
    cost_rule: the cells that determine the cost of a step: "touched", "ends" or "entered".
    agent_size: N for an agent of N×N cells, located by its top left one; or several sizes.
    radius: the distance that paths keep from obstacles, in cells or in the unit of a Level.
    inflation_radius: the distance within which cells near obstacles cost more.
    inflation_decay: the exponential decay rate of that cost, per unit of distance.
    inflation_cost: the maximum of that cost. The default is 10.
    straighten: whether a path is replaced with the straight line where that costs no more.
    index: the path or the bytes of a saved index, which replaces preprocessing. See `load`.
    """

    def __new__(
        cls,
        free: ArrayLike | Level | None = None,
        *,
        algorithm: str | None = None,
        moves: str | None = None,
        costs: ArrayLike | None = None,
        cost_rule: str | None = None,
        agent_size: int | Iterable[int] | None = None,
        radius: float | str | None = None,
        inflation_radius: float | str | None = None,
        inflation_decay: float | None = None,
        inflation_cost: float | None = None,
        straighten: bool | None = None,
        index: FilePath | bytes | None = None,
    ) -> Self:
        if moves is not None and not isinstance(moves, str):
            raise TypeError(f'moves must be a name, such as "four" or "octile", not {moves!r}')
        inflation = None
        if (radius, inflation_radius, inflation_decay, inflation_cost) != (None,) * 4:
            options = {
                "radius": radius,
                "inflation_radius": inflation_radius,
                "inflation_decay": inflation_decay,
                "inflation_cost": inflation_cost,
            }
            transform = free._get_transform() if isinstance(free, Level) else None
            inflation = json.dumps(convert_options(options)), transform
        agent = moves, None if agent_size is None else _convert_sizes(agent_size), inflation
        map_index = MapIndex(*convert_map(free, costs, cost_rule), algorithm, agent, index)
        finder = super().__new__(cls, map_index, None, straighten)
        if isinstance(free, Level):
            free._check_clearance(finder.moves)
        return finder

    @classmethod
    def load(
        cls, file: FilePath, free: ArrayLike | Level | None = None, **options: Unpack[_Options]
    ) -> Self:
        """Like the constructor, but reads the index that `save` wrote for the same map.

        The algorithm, moves, sizes and inflation default to those of the file. A file that is
        damaged, or was saved for another map, option or version, raises ValueError.
        """
        return cls(free, index=os.fsdecode(file), **options)

    @classmethod
    def from_bytes(
        cls, data: bytes, free: ArrayLike | Level | None = None, **options: Unpack[_Options]
    ) -> Self:
        """Like `load`, for the result of `to_bytes`."""
        return cls(
            free, index=data if isinstance(data, bytes) else memoryview(data).tobytes(), **options
        )

    def save(self, file: FilePath) -> None:
        """Writes the index, without the map, to `file`. An existing file is replaced."""
        self._index.save(file)

    def to_bytes(self) -> bytes:
        """The content of the file that `save` writes."""
        return self._index.to_bytes()

    def __reduce__(self) -> tuple[Callable[..., Finder], tuple[object, ...], dict[str, Any]]:
        arrays, data = self._index.export_state()
        options = self.algorithm, self.agent_size, self.straighten
        return _restore_pathfinder, (type(self), Level(*arrays), data, *options), vars(self)

    def __repr__(self) -> str:
        size = f", agent size {self.agent_size}" if self.agent_sizes != (1,) else ""
        return f"<Pathfinder: {self.algorithm}, {self.moves} moves{size}, shape {self.shape}>"

    def with_agent_size(self, agent_size: int) -> Self:
        """The pathfinder for another of `agent_sizes`. Both share the map, and its patches."""
        return Finder.__new__(type(self), self._index, agent_size, self.straighten)

    def find_many(self, starts: ArrayLike, goals: ArrayLike) -> list[Path | None]:
        """Finds a path for each row of two n×2 arrays, on all cores. Either may be one point."""
        endpoints = np.broadcast_arrays(convert_points(starts), convert_points(goals))
        return self._find_paths(*(points.copy() for points in endpoints))

    def find_fractional(self, start: Sequence[float], goal: Sequence[float]) -> Polyline | None:
        """The shortest any-angle path between two real-valued (row, column) positions, or None."""
        result = self._find_fractional(start, goal)
        return None if result is None else Polyline(*result)

    def smooth_path(self, path: Path) -> Polyline:
        """Replaces parts of `path` with segments between cell centres, where that costs no more."""
        return Polyline(*self._smooth_path(path))

    def nearest_goal(self, start: _Point, goals: Points) -> Path | None:
        """The minimum-cost path from `start` to any of `goals`, or None if none is reachable."""
        return self._get_navigator().find_nearest_goal(start, convert_points(goals))

    def find_path_beside(
        self,
        start: _Point,
        building: _Point,
        *,
        shape: tuple[int, int] | None = None,
        radius: int = 16,
    ) -> Path | None:
        """The minimum-cost path to a position that shares an edge with a building, or None.

        building: its top left cell if `shape` is given, and otherwise any of its cells.
        shape: its row count and column count.
        radius: without `shape`, it is the blocked cells connected to `building` within this many.
        """
        if radius < 0 or (shape is not None and min(shape) < 1):
            raise ValueError(f"shape must be positive and radius at least 0, not {shape}, {radius}")
        return self._get_navigator().find_path_beside(start, building, shape, radius)

    def find_nearest_free_cell(self, point: _Point) -> tuple[int, int] | None:
        """The position nearest to `point` at which the agent fits, or None if there is none."""
        return self._get_navigator().find_nearest_free_cell(point)

    def nearest_reachable(self, start: _Point, goal: _Point) -> tuple[int, int] | None:
        """The cell nearest to `goal` that is reachable from `start`; None if `start` is blocked."""
        return self._get_navigator().find_nearest_reachable(start, goal)

    def distance_field(
        self,
        sources: Points,
        limit: float | None = None,
        *,
        with_sources: bool = False,
        out: DistanceField | None = None,
    ) -> DistanceField:
        """The shortest path from every cell to the nearest of `sources`, up to cost `limit`.

        with_sources: whether to compute `source_indices` too.
        out: a field from `allocate_distance_field`, which is overwritten and returned.
        A blocked source issues a warning.
        """
        check_cost_limit(limit)
        navigator, cells = self._get_navigator(), convert_points(sources)
        if out is None:
            out = wrap_field(navigator.compute_field(cells, limit, with_sources))
        elif not isinstance(out, DistanceField) or out._buffer is None:
            raise TypeError("out must be a field from allocate_distance_field")
        elif with_sources and out.source_indices is None:
            raise ValueError("out has no source_indices; allocate it with with_sources=True")
        else:
            out.blocked_sources = tuple(navigator.overwrite_field(cells, limit, out._buffer))
        warn_of_blocked_sources(cells, out.blocked_sources)
        return out

    def allocate_distance_field(self, *, with_sources: bool = False) -> DistanceField:
        """An empty field with read-only arrays, to pass repeatedly as `out` of `distance_field`."""
        return allocate_field(self.shape, with_sources)

    def track_distance_field(
        self, sources: Points, limit: float | None = None
    ) -> TrackedDistanceField:
        """Like `distance_field`, but each patch repairs the cells whose cost it changes."""
        check_cost_limit(limit)
        navigator, cells = self._get_navigator(), convert_points(sources)
        field = TrackedDistanceField(navigator, navigator.track_field(cells, limit))
        warn_of_blocked_sources(cells, field.blocked_sources)
        return field

    def apply_patch(
        self, top_left: _Point, free: ArrayLike | None = None, *, costs: ArrayLike | None = None
    ) -> None:
        """Overwrites a rectangle of the map. After an error, nothing has changed.

        top_left: the (row, column) of the rectangle's first cell.
        free: a boolean array, or one boolean. Without `costs`, a cell keeps its last cost.
        costs: an array of cell costs, or one cost. A blocked cell is inf, NaN or masked.
        """
        self._index.apply_patch(top_left, convert_patch(free, costs))

    def _get_navigator(self) -> Navigator:
        return Navigator(self._index, self.agent_size, self.straighten)


def _convert_sizes(agent_size: int | Iterable[int]) -> list[int]:
    sizes = list(agent_size) if isinstance(agent_size, Iterable) else [agent_size]
    if not all(isinstance(size, int | np.integer) and size >= 0 for size in sizes):
        raise ValueError(f"agent_size must be a positive integer or several, not {agent_size!r}")
    return sizes


def _restore_pathfinder(
    cls: type[Pathfinder], level: Level, data: bytes, algorithm: str, size: int, straighten: bool
) -> Finder:
    index = MapIndex(*convert_map(level), algorithm, (None, None, None), data)
    return Finder.__new__(cls, index, size, straighten)

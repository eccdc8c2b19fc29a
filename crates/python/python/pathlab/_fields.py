"""Distance fields."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._native import FieldBuffer, FieldHandle, Navigator

if TYPE_CHECKING:
    from ._native import _FieldResult, _Point

_Scalar = TypeVar("_Scalar", bound=np.generic)


class _FieldArrays(NamedTuple):
    costs: NDArray[np.float64]
    """The cost of each path; inf where a cell is blocked, unreachable or beyond the limit."""
    directions: NDArray[np.int8]
    """directions[row, column] is the first step, as (rows, columns); (0, 0) if there is none."""


class DistanceField(_FieldArrays):
    """The shortest path from every cell to the nearest source."""

    source_indices: NDArray[np.int32] | None = None
    """With `with_sources=True`, the index of each cell's nearest source, or -1 if it has none."""
    blocked_sources: tuple[int, ...] = ()
    """The indices of the sources that are blocked. No path leads to them."""
    _buffer: FieldBuffer | None = None


class TrackedDistanceField:
    """A distance field that follows the patches of the Pathfinder that created it."""

    def __init__(self, navigator: Navigator, handle: FieldHandle) -> None:
        self._navigator = navigator
        self._handle = handle

    @property
    def blocked_sources(self) -> tuple[int, ...]:
        """The indices of the sources that are blocked on the current map."""
        return tuple(self._navigator.list_blocked_sources(self._handle))

    def get_cost(self, point: _Point) -> float:
        """The cost from `point` to the nearest source, or inf."""
        return self._navigator.read_tracked_cell(self._handle, point)[0]

    def get_direction(self, point: _Point) -> tuple[int, int]:
        """The first step from `point`, as (rows, columns); (0, 0) if there is none."""
        return self._navigator.read_tracked_cell(self._handle, point)[1]

    def find_nearest_source(self, point: _Point) -> int | None:
        """The index of the source to which the steps from `point` lead, or None."""
        return self._navigator.find_tracked_source(self._handle, point)

    def to_distance_field(self, *, with_sources: bool = False) -> DistanceField:
        """Copies every cell into arrays, which later patches do not change."""
        return wrap_field(self._navigator.copy_tracked_field(self._handle, with_sources))


def wrap_field(result: _FieldResult) -> DistanceField:
    arrays, source_indices, blocked_sources = result
    field = DistanceField(*arrays)
    field.source_indices, field.blocked_sources = source_indices, tuple(blocked_sources)
    return field


def check_cost_limit(limit: float | None) -> None:
    if limit is not None and not limit >= 0:
        raise ValueError(f"limit must be at least 0, not {limit}")


def allocate_field(shape: tuple[int, int], with_sources: bool) -> DistanceField:
    costs, directions = np.full(shape, np.inf), np.zeros((*shape, 2), np.int8)
    source_indices = np.full(shape, -1, np.int32) if with_sources else None
    field = DistanceField(_create_read_only_view(costs), _create_read_only_view(directions))
    if source_indices is not None:
        field.source_indices = _create_read_only_view(source_indices)
    field._buffer = FieldBuffer(costs, directions, source_indices)
    return field


def _create_read_only_view(array: NDArray[_Scalar]) -> NDArray[_Scalar]:
    view = array.view()
    view.flags.writeable = False
    return view


def warn_of_blocked_sources(sources: NDArray[np.int64], blocked_indices: tuple[int, ...]) -> None:
    if blocked_indices:
        row, column = sources[blocked_indices[0]]
        warnings.warn(
            f"no path leads to {len(blocked_indices)} of the {len(sources)} sources, which are "
            f"blocked; the first is ({row}, {column})",
            stacklevel=3,
        )

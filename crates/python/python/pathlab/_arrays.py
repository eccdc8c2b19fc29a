"""Validating maps, and converting them to the arrays that the native module takes."""

import os
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._level import Level
from ._native import MapIndex

if TYPE_CHECKING:
    from ._native import _GridArray

_SCALAR_TYPES = (int, float, np.generic)


def convert_map(
    free: ArrayLike | Level | None, costs: ArrayLike | None = None, cost_rule: str | None = None
) -> tuple["_GridArray", str | None]:
    """Returns the cells, as a free mask, as costs or as both, and the cost rule."""
    if isinstance(free, Level):
        costs = free.costs if costs is None else costs
        cost_rule = cost_rule or free.cost_rule
        free = free.free
    if costs is not None:
        return _convert_costs(costs, free), cost_rule
    if cost_rule is not None:
        raise ValueError("cost_rule needs costs")
    return _convert_free_mask(free), None


def convert_patch(free: ArrayLike | None, costs: ArrayLike | None) -> "_GridArray | bool | float":
    """Like `convert_map`, but a scalar stands for one cell."""
    # Going through an array would take longer than the patch itself.
    if free is None and (type(costs) is float or type(costs) is int):
        return float(costs)
    if costs is None and type(free) is bool:
        return free
    if free is None and costs is None:
        raise TypeError("a patch needs free=, costs= or both")
    return convert_map(_wrap_scalar(free), _wrap_scalar(costs))[0]


def _wrap_scalar(values: ArrayLike | None) -> ArrayLike | None:
    return np.array(values, ndmin=2) if isinstance(values, _SCALAR_TYPES) else values


def _convert_2d_array(parameter_name: str, values: ArrayLike | None) -> NDArray[Any]:
    array = np.asarray(values)
    if array.ndim != 2:
        actual = f"an array of shape {array.shape}" if array.ndim else repr(values)
        hint = "; pathlab.load reads a file" if isinstance(values, str | os.PathLike) else ""
        raise ValueError(f"{parameter_name} must be a 2D array, not {actual}{hint}")
    MapIndex.check_size(*array.shape)
    # The nullable types of pandas convert to object arrays.
    return np.array(array.tolist()) if array.dtype.kind == "O" else array


def _convert_free_mask(free: ArrayLike | None) -> NDArray[np.uint8]:
    array = _convert_2d_array("free", free)
    if array.dtype != np.bool_:
        raise TypeError(
            f"free must be boolean, not {array.dtype}, since conventions differ on which number "
            "is blocked: pass `grid == 0` or `grid != 0`, or pass the numbers as costs="
        )
    is_free = array & ~np.ma.getmaskarray(free) if _has_mask(free) else array
    return np.ascontiguousarray(is_free).view(np.uint8)


def _has_mask(values: object) -> TypeGuard["np.ma.MaskedArray[Any, Any]"]:
    # Importing np.ma takes 20 ms, so the attribute test skips it for a plain array.
    return hasattr(values, "filled") and np.ma.isMaskedArray(values)


def _convert_costs(costs: ArrayLike, free: ArrayLike | None) -> "_GridArray":
    """Returns the costs, with inf or NaN for a blocked cell, and any free mask beside them."""
    array = _convert_2d_array("costs", costs)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"costs must be real numbers, not {array.dtype}")
    if _has_mask(costs):
        array = np.where(np.ma.getmaskarray(costs), np.inf, array)
    cells = np.ascontiguousarray(array, np.float64)
    if free is None:
        return cells
    is_free = _convert_free_mask(free)
    if is_free.shape != cells.shape:
        raise ValueError(f"free has shape {is_free.shape}, but costs has shape {cells.shape}")
    return cells, is_free

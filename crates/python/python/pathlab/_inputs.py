"""Converting the inputs of a command to files."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import convert_map
from ._level import Level
from ._native import format_map
from ._options import LOCATION_KEYS, FilePath
from ._storage import save_input_file

Input: TypeAlias = FilePath | Level | NDArray[np.bool_]


def resolve_inputs(
    inputs: Sequence[Input], options: Mapping[str, Any]
) -> tuple[list[FilePath], dict[str, Any]]:
    """Returns the path of each input, and `options` without an array of costs."""
    _check_clearance(inputs, options.get("moves"))
    costs, options = take_cost_array(inputs, options)
    if costs is not None and not inputs:
        return [_save_map(None, options, costs)], options
    paths = [
        value if isinstance(value, str | os.PathLike) else _save_map(value, options, costs)
        for value in inputs
    ]
    return paths, options


def take_cost_array(
    inputs: Sequence[Input], options: Mapping[str, Any]
) -> tuple[ArrayLike | None, dict[str, Any]]:
    """Returns the array that is given as costs=, if any, and `options` without it."""
    costs = options.get("costs")
    if costs is None or isinstance(costs, str):
        return None, dict(options)
    if len(inputs) > 1 or any(isinstance(value, str | os.PathLike) for value in inputs):
        raise ValueError(
            "an array as costs= applies to one boolean array or Level, or needs no input; "
            "for a file, pass pathlab.load(file)"
        )
    return costs, {**options, "costs": None}


def _check_clearance(inputs: Sequence[Input], moves: object) -> None:
    """Rejects a Level whose clearance may not hold under the command's movement model."""
    paths = [Path(value) for value in inputs if isinstance(value, str | os.PathLike)]
    for level in (value for value in inputs if isinstance(value, Level)):
        if moves:
            level._check_clearance(str(moves))
        elif level.clearance_moves and any(path.suffix == ".toml" for path in paths):
            raise ValueError(
                "the Level's radius may not hold for the experiment file's moves; pass moves="
            )


def _reject_named_locations(options: Mapping[str, Any]) -> None:
    for name in LOCATION_KEYS:
        location = options.get(name)
        if isinstance(location, str) and "," not in location:
            raise ValueError(
                f"{name}={location!r} is a name, and a Level or an array has no named locations; "
                "pass the map's file instead, or (row, column)"
            )


def format_array_map(
    free: Level | ArrayLike | None, options: Mapping[str, Any], costs: ArrayLike | None
) -> bytes:
    """The content of the `.map` file for the map of a command with `options`."""
    _reject_named_locations(options)
    transform = free._get_transform() if isinstance(free, Level) else None
    return format_map(*convert_map(free, costs), transform).encode()


def _save_map(
    free: Level | ArrayLike | None, options: Mapping[str, Any], costs: ArrayLike | None
) -> Path:
    return save_input_file("array", ".map", format_array_map(free, options, costs))

"""Converting the caller's own start and goal pairs to a scenario file."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from ._options import FilePath
from ._storage import save_input_file


def has_query_pairs(options: Mapping[str, object]) -> bool:
    """Whether queries= lists pairs of points, and is not the number of queries to generate."""
    queries = options.get("queries")
    return isinstance(queries, Iterable) and not isinstance(queries, str)


def save_scenario(input_paths: Sequence[FilePath], options: Mapping[str, object]) -> Path:
    """Saves the pairs of queries= as a scenario for the only map of `input_paths`."""
    map_path = Path(input_paths[0]).absolute() if len(input_paths) == 1 else None
    if map_path is None or not map_path.is_file() or map_path.suffix in (".scen", ".toml"):
        raise ValueError(
            "pairs as queries= need exactly one input: an array, a Level or an existing map file, "
            f"not {[os.fspath(path) for path in input_paths]}"
        )
    for name in ("unreachable", "within"):
        if options.get(name) is not None:
            raise ValueError(f"{name}= applies to generated queries, not to pairs as queries=")
    # The rows have no map size, and the reference cost 0 is a placeholder.
    rows = (
        f"0\t{map_path}\t{start_x}\t{start_y}\t{goal_x}\t{goal_y}\t0\n"
        for (start_y, start_x), (goal_y, goal_x) in _convert_pairs(options["queries"])
    )
    return save_input_file("queries", ".scen", "".join(rows).encode())


def _convert_pairs(queries: object) -> list[list[list[int]]]:
    expectation = "queries must be a number, or one or more (start, goal) pairs of (row, column)"
    assert isinstance(queries, Iterable)
    try:
        array = np.array(list(queries))
    except ValueError as error:
        raise TypeError(f"{expectation} integers; the items differ in length") from error
    if array.dtype.kind not in "iu" or array.shape[1:] != (2, 2):
        raise TypeError(f"{expectation} integers, not {array.dtype} of shape {array.shape}")
    pairs: list[list[list[int]]] = array.tolist()
    return pairs

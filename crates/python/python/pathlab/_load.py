"""Loading maps from files and arrays."""

import json
import os
import tempfile
import warnings
from pathlib import Path

from . import _native
from ._help import document_options
from ._inputs import Input, format_array_map, take_cost_array
from ._level import Level
from ._options import FilePath, convert_options


@document_options
def load(file: Input | None = None, **options: object) -> Level:
    """Loads a map of any format, with command-line options such as blocked=1 or radius=0.2.

    `file` may also be a boolean array or a Level, to which radius= and inflation_radius= apply.
    costs=ARRAY gives cell costs as for a Pathfinder, alone or with one of those.
    """
    costs, options = take_cost_array([] if file is None else [file], options)
    if isinstance(file, str | os.PathLike):
        return _import_file(file, options)
    if file is None and costs is None:
        raise TypeError("load needs a map, or an array as costs=")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "array.map")
        path.write_bytes(format_array_map(file, options, costs))
        try:
            return _import_file(path, options, file if isinstance(file, Level) else None)
        except ValueError as error:
            raise ValueError(str(error).removeprefix(f"{path}: ")) from None


def _import_file(file: FilePath, options: dict[str, object], source: Level | None = None) -> Level:
    """Imports `file`, which holds the cells of `source` if that is given."""
    request = json.dumps(convert_options({**options, "file": file}))
    arrays, import_summary, transform, clearance_moves, messages = _native.load_map(request)
    for message in messages:
        warnings.warn(message, stacklevel=3)
    resolution, origin = transform._ros_metadata if transform else (None, None)
    # The radius of `source` is part of the total, so its restriction still applies.
    clearance_moves = clearance_moves or (source.clearance_moves if source else None)
    return Level(*arrays, import_summary, resolution, origin, transform, clearance_moves)

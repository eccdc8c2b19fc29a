"""Fast grid pathfinding, and a workbench that validates and compares algorithms.

Points are (row, column), as in numpy. Files and the command line use x,y, which is column,row.
"""

from ._commands import check, explain, fuzz, plot, run, table
from ._errors import NoPathError
from ._fields import DistanceField, TrackedDistanceField
from ._finder import Pathfinder
from ._level import Level
from ._load import load
from ._native import VERSION, Path, Search, Transform
from ._output import Output, Run
from ._polyline import Polyline

__version__ = VERSION
__all__ = [
    "DistanceField",
    "Level",
    "NoPathError",
    "Output",
    "Path",
    "Pathfinder",
    "Polyline",
    "Run",
    "Search",
    "TrackedDistanceField",
    "Transform",
    "check",
    "explain",
    "fuzz",
    "load",
    "plot",
    "run",
    "table",
]

"""Running a Python function as an external solver, which implements the line protocol."""

import inspect
import os
import pickle
import shlex
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from ._storage import hash_content, write_private_file

# Stored runs contain this text in their solver commands, so `serve` must keep its name.
SOLVER_SCRIPT = "import sys, pathlab._solver as s; s.serve(sys.argv[1])"


def write_pickle(function: Callable[..., object], directory: Path) -> Path:
    """Saves `function` with its globals, which may contain secrets, and returns the file's path."""
    # The function is pickled separately: its modules can be imported only once sys.path is set.
    search_path = [os.path.abspath(path) for path in sys.path]
    content = pickle.dumps((search_path, cloudpickle.dumps(function)))
    path = directory.absolute() / f"{hash_content(content)}.pickle"
    write_private_file(path, content)
    return path


def build_command(pickle_path: Path) -> str:
    """The shell command that serves the function in `pickle_path`."""
    return shlex.join([sys.executable, "-c", SOLVER_SCRIPT, str(pickle_path)])


def supports_terrain(function: Callable[..., object]) -> bool:
    return "costs" in inspect.signature(function).parameters


def serve(pickle_path: str) -> None:
    """Answers requests until stdin closes. An exception exits, which the run records as a crash."""
    response_stream = os.fdopen(os.dup(1), "w")
    # Redirect stdout to stderr, so that the function's output is not parsed as a response.
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    function = _read_pickle(Path(pickle_path))
    parameters = inspect.signature(function).parameters
    ready_response = "ready terrain=touched,ends,entered" if supports_terrain(function) else "ready"
    map_properties: dict[str, object] = {}

    for line in sys.stdin:
        request, *fields = line.split()
        response = ready_response
        if request == "map":
            rows = [sys.stdin.readline().rstrip().encode() for _ in range(int(fields[1]))]
            free = np.array([np.frombuffer(row, np.uint8) == ord(".") for row in rows])
            free.flags.writeable = False
            costs = np.where(free, 1.0, np.inf)
            map_properties = {"moves": fields[2], "costs": costs, "cost_rule": "touched"}
        elif request == "costs":
            costs = np.loadtxt([sys.stdin.readline() for _ in free], ndmin=2)
            map_properties |= {"costs": np.where(free, costs, np.inf), "cost_rule": fields[0]}
        else:
            start_x, start_y, goal_x, goal_y = map(int, fields)
            counters: Counter[str] = Counter()
            arguments = {**map_properties, "counters": counters}
            keywords = {name: value for name, value in arguments.items() if name in parameters}
            start_ns = time.perf_counter_ns()
            try:
                path = function(free, (start_y, start_x), (goal_y, goal_x), **keywords)
                # A generator runs only when it is consumed, which must be timed too.
                path = list(path) if isinstance(path, Iterator) else path
            except Exception as error:
                # Omit the first frame, which is this function's.
                frames = error.__traceback__ and error.__traceback__.tb_next
                sys.exit("".join(traceback.format_exception(type(error), error, frames)))
            response = _format_response(time.perf_counter_ns() - start_ns, path)
            response += _format_counters(counters)
        print(response, file=response_stream, flush=True)


def _read_pickle(path: Path) -> Callable[..., Any]:
    """Restores sys.path and returns the function that `write_pickle` saved."""
    content = path.read_bytes()
    if hash_content(content) != path.stem:
        sys.exit(f"{path} is truncated or modified: its hash does not match its name")
    sys.path[:], pickled_function = pickle.loads(content)
    function: Callable[..., Any] = pickle.loads(pickled_function)
    return function


def _format_response(elapsed_ns: int, path: object) -> str:
    points: Any = [] if path is None else getattr(path, "waypoints", path)
    try:
        pairs = [f"{float(column):.15g} {float(row):.15g}" for row, column in points]
    except (TypeError, ValueError):
        sys.exit(f"the function must return (row, column) points or None, not {path!r:.200}")
    return f"path {elapsed_ns} {' '.join(pairs)}" if pairs else f"none {elapsed_ns}"


def _format_counters(counters: Mapping[str, Any]) -> str:
    """The NAME=INTEGER fields that end a response, each with a leading space."""
    for name, count in counters.items():
        if not isinstance(name, str) or "=" in name or name.split() != [name]:
            sys.exit(f"a counter's name must be a string with no space or '=', not {name!r:.200}")
        if not isinstance(count, int | np.integer) or count < 0:
            sys.exit(f"the counter {name} must be a non-negative integer, not {count!r:.200}")
    return "".join(f" {name}={int(count)}" for name, count in counters.items())

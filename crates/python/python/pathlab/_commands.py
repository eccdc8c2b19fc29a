"""The commands. Each runs in a child process."""

import mimetypes
import os
import re
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from ._help import document_options
from ._inputs import Input, resolve_inputs
from ._options import LOCATION_KEYS, FilePath, format_scalar
from ._output import Output, Run
from ._process import (
    EXIT_INVALID_INPUT,
    EXIT_OK,
    EXIT_UNCHECKED,
    EXIT_WRONG_ANSWER,
    CommandResponse,
    get_solver_functions,
    run_command,
)
from ._queries import has_query_pairs, save_scenario
from ._solver import supports_terrain

WARNINGS_BY_EXIT_STATUS = {
    EXIT_WRONG_ANSWER: "found a wrong answer or a crash",
    EXIT_UNCHECKED: "validated too few answers",
}
COORDINATE_HINT = "Points in this output are x,y, which is column,row."
POINT_PATTERN = re.compile(r"\(-?\d+,-?\d+\)")
TERRAIN_HINT = "On terrain, a function is skipped unless it has a parameter `costs`."
# The image formats that a notebook can display.
DISPLAYABLE_SUFFIXES = (".png", ".svg", ".gif")


@document_options
def run(*inputs: Input, **options: object) -> Run:
    """Times and validates solvers, and writes a run directory. It takes `pathlab run`'s options.

    solver={"mine": function} adds function(free, start, goal), which returns the (row, column)
    points of a path from `start` to `goal`, or None. The function also receives `costs`,
    `cost_rule` and `moves` if it has parameters of those names. It runs on terrain only if it has
    the parameter `costs`. If it has the parameter `counters`, it receives an empty
    collections.Counter for each query, as in counters["expanded"] += 1.

    queries=[(start, goal), ...] runs your own pairs of (row, column) points on one map.

    costs=ARRAY gives cell costs as for a Pathfinder, alone or with one boolean array or Level.
    """
    return _build_run(_execute_command("run", _build_run_options(inputs, options)))


@document_options
def check(*inputs: Input, **options: object) -> Run:
    """Like `run`, but with no timing or charts."""
    return _build_run(_execute_command("check", _build_run_options(inputs, options)))


@document_options
def fuzz(**options: object) -> Output:
    """Searches for wrong answers on small maps, and shrinks the counterexamples."""
    response = _execute_command("fuzz", options)
    return Output(response.text, response.exit_status)


@document_options
def table(*runs: FilePath, **options: object) -> Output:
    """Builds one table from stored runs; out= writes it as LaTeX, Markdown or CSV."""
    response = _execute_command("table", {**options, "directories": runs})
    return Output(response.text, response.exit_status)


@document_options
def explain(level: Input | None = None, **options: object) -> Output:
    """Draws how each solver searches between start= and goal=, or on a scenario's query=."""
    input_paths, options = resolve_inputs([] if level is None else [level], options)
    if not input_paths:
        raise TypeError("explain needs a map, or an array as costs=")
    with tempfile.TemporaryDirectory() as directory:
        capture = _ImageCapture(directory, options.get("out"))
        options = {**options, "file": input_paths[0], "out": capture.output_paths}
        return capture.build_output(_execute_command("explain", options))


@document_options
def plot(kind: str, *runs: FilePath, **options: object) -> Output:
    """Renders one chart from stored runs; out= writes it as PDF, SVG or PNG."""
    with tempfile.TemporaryDirectory() as directory:
        capture = _ImageCapture(directory, options.get("out"))
        options = {**options, "kind": kind, "directories": runs, "out": capture.output_paths}
        return capture.build_output(_execute_command("plot", options))


class _ImageCapture:
    """Selects the image of an Output: the first displayable file of `out`, or a temporary PNG."""

    def __init__(self, temporary_directory: str, out: object) -> None:
        values = out if isinstance(out, list | tuple) else [out] if out else []
        paths = [format_scalar(value) for value in values]
        displayable_paths = (path for path in paths if path.lower().endswith(DISPLAYABLE_SUFFIXES))
        self.temporary_path = os.path.join(temporary_directory, "picture.png")
        self.image_path = next(displayable_paths, self.temporary_path)
        self.output_paths = list(dict.fromkeys([*paths, self.image_path]))

    def build_output(self, response: CommandResponse) -> Output:
        lines = (line for line in response.text.splitlines() if self.temporary_path not in line)
        return Output("\n".join(lines), response.exit_status, _read_image(Path(self.image_path)))


def _read_image(path: Path) -> tuple[str, bytes] | None:
    """The media type and content of the image at `path`, if it exists."""
    return (mimetypes.types_map[path.suffix.lower()], path.read_bytes()) if path.exists() else None


def _build_run_options(inputs: Sequence[Input], options: Mapping[str, object]) -> dict[str, object]:
    """The options of `run` or `check`, in which every array is replaced by a file."""
    input_paths, options = resolve_inputs(inputs, options)
    if has_query_pairs(options):
        return {**options, "inputs": [save_scenario(input_paths, options)], "queries": None}
    return {**options, "inputs": input_paths}


def _build_run(response: CommandResponse) -> Run:
    output_directory = Path(response.result["output_directory"]).absolute()
    chart = _read_image(output_directory / "charts" / "time-by-length.png")
    return Run(response.text, response.exit_status, chart, folder=output_directory)


def _list_hints(
    command: str, options: Mapping[str, object], response: CommandResponse
) -> list[str]:
    """The notes that explain the command line's output to a Python user."""
    prints_points = bool(
        command == "explain"
        or any(name in options for name in LOCATION_KEYS)
        or response.exit_status == EXIT_WRONG_ANSWER
        or (response.exit_status == EXIT_INVALID_INPUT and POINT_PATTERN.search(response.text))
    )
    functions = get_solver_functions(options)
    has_skipped_function = any(
        row["skipped"] and not supports_terrain(functions[row["algorithm"]])
        for row in response.result.get("summary", [])
        if row["algorithm"] in functions
    )
    hints = {COORDINATE_HINT: prints_points, TERRAIN_HINT: has_skipped_function}
    return [hint for hint, applies in hints.items() if applies]


def _execute_command(command: str, options: Mapping[str, object]) -> CommandResponse:
    """Runs `command`, and converts its exit status to a warning or an exception."""
    response = run_command(command, options)
    response.text = "\n".join([response.text, *_list_hints(command, options, response)])
    for message in response.result.get("warnings", []):
        warnings.warn(message, stacklevel=3)
    if warning := WARNINGS_BY_EXIT_STATUS.get(response.exit_status):
        warnings.warn(f"pathlab {command} {warning}; print its result for details", stacklevel=3)
    elif response.exit_status == EXIT_INVALID_INPUT:
        raise ValueError(response.text)
    elif response.exit_status != EXIT_OK:
        raise RuntimeError(response.text)
    return response

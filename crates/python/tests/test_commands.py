"""Tests of the commands and of `load`."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pathlab
import pytest
from numpy.typing import NDArray

Free = NDArray[np.bool_]
Costs = NDArray[np.float64]
Point = tuple[int, int]


@pytest.fixture(autouse=True)
def enter_test_directory(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("=007.txt").write_text("..#...\n..#.W.\n......\n")


def test_load_applies_terrain_options() -> None:
    assert pathlab.load("=007.txt").free.sum() == 15
    level = pathlab.load("=007.txt", terrain={"W": 3, ".": 2}, cost_rule="entered")
    path = pathlab.Pathfinder(level).find((1, 3), (1, 4))
    assert path is not None and path.cost == 3
    with pytest.raises(ValueError, match="missing.png"):
        pathlab.load("missing.png")


def test_commands_validate_solver_functions() -> None:
    def solve_correctly(free: Free, start: Point, goal: Point, costs: Costs) -> object:
        print("this is not a protocol response")
        return pathlab.Pathfinder(free, costs=costs).find(start, goal)

    def raise_error(free: Free, start: Point, goal: Point) -> None:
        raise KeyError("no such cell")

    run = pathlab.run(
        "=007.txt", algo=["jps"], solver={"mine": solve_correctly}, terrain="W=3", queries=9
    )
    assert run.ok and len(run.results) == 18 and set(run.results["map"]) == {"=007.txt"}
    assert run.picture is not None and "mine" in pathlab.table(run).text
    assert "font-family: monospace" in run._repr_html_()
    assert "image/png" in pathlab.plot("by-length", run, out="a.pdf")._repr_html_()
    assert Path("a.pdf").exists()

    with pytest.warns(UserWarning, match="wrong"):
        run = pathlab.check("=007.txt", algo="mine", solver={"mine": raise_error}, queries=2)
    row = run.results.iloc[0]
    assert not run.ok and row["verdict"] == "crash"
    assert "Traceback" in row["detail"] and "KeyError: 'no such cell'" in row["detail"]

    with pytest.warns(UserWarning, match="wrong"):
        output = pathlab.fuzz(solver={"mine": lambda free, start, goal: [start, goal]}, queries=50)
    assert "illegal-step" in output.text


def test_explain_takes_row_column_points_and_rejects_existing_output() -> None:
    options = {"start": (0, 1), "goal": (2, 5), "algo": "astar", "out": "why.svg"}
    output = pathlab.explain("=007.txt", **options)
    assert "From 1,0 to 5,2" in output.text and "image/svg+xml" in output._repr_html_()
    with pytest.raises(ValueError, match="exists"):
        pathlab.explain("=007.txt", **options)


def test_run_rejects_unknown_option() -> None:
    with pytest.raises(ValueError, match="--sampel"):
        pathlab.run(sampel=3)


def test_solver_function_receives_declared_parameters_for_array_input() -> None:
    def solve(
        free: Free, start: Point, goal: Point, costs: Costs, cost_rule: str, moves: str
    ) -> object:
        finder = pathlab.Pathfinder(free, costs=costs, cost_rule=cost_rule, moves=moves)
        return finder.find(start, goal)

    costs = np.random.default_rng(0).integers(1, 9, (9, 12)).astype(np.float64)
    level = pathlab.Level(costs < 8, costs, "entered")
    assert pathlab.check(level, solver={"mine": solve}, algo="mine", moves="king", queries=20).ok
    output = pathlab.explain(np.ones((2, 5), bool), start=(0, 0), goal=(1, 4), algo="jps")
    assert "to 4,1" in output.text and "column,row" in output.text

    with pytest.warns(UserWarning, match="too few"):
        run = pathlab.check(level, solver={"mine": lambda free, start, goal: None}, queries=2)
    assert "parameter `costs`" in run.text
    with pytest.warns(UserWarning, match="crash"):
        run = pathlab.check(costs < 8, solver={"mine": lambda _, a, b: ([a, b], 1)}, queries=2)
    assert "must return (row, column) points" in run.text


def test_load_accepts_boolean_cell_values() -> None:
    np.save("free.npy", np.eye(3, dtype=bool))
    assert pathlab.load("free.npy", passable=True).free.sum() == 3
    assert pathlab.load("free.npy", passable=False).free.sum() == 6


def test_load_returns_resolution_and_origin_of_ros_map() -> None:
    Path("a.pgm").write_bytes(b"P5 2 1 255 \xfe\x00")
    thresholds = "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
    Path("a.yaml").write_text(f"image: a.pgm\nresolution: 0.05\norigin: [-1, 2, 0]\n{thresholds}")
    level = pathlab.load("a.yaml")
    assert (level.resolution, level.origin) == (0.05, (-1, 2, 0))


def test_function_is_pickled_privately_inside_the_run_directory() -> None:
    options = {"algo": "mine", "solver": {"mine": lambda *query: None}, "queries": 2}
    with pytest.warns(UserWarning, match="wrong"):
        run = pathlab.check("=007.txt", **options)
    (pickle_path,) = Path().absolute().rglob("*.pickle")
    assert pickle_path.parent == run.folder / "solvers"
    assert pickle_path.stat().st_mode & 0o777 == 0o600

    content = pickle_path.read_bytes()
    pickle_path.write_bytes(content[:-9])
    with pytest.warns(UserWarning, match="wrong"):
        assert "is truncated" in pathlab.check(run.folder / "experiment.toml").text
    with pytest.warns(UserWarning, match="wrong"):
        pathlab.check("=007.txt", out=run.folder, resume=True, **options)
    assert pickle_path.read_bytes() == content


def test_pickle_is_removed_if_nothing_refers_to_it() -> None:
    def solve(free: Free, start: Point, goal: Point) -> object:
        return pathlab.Pathfinder(free).find(start, goal)

    with pytest.raises(ValueError, match="missing.txt"):
        pathlab.check("missing.txt", solver={"mine": solve})
    assert pathlab.explain("=007.txt", start=(0, 0), goal=(2, 5), solver={"mine": solve}).ok
    assert not any(Path("reports").iterdir())
    assert pathlab.fuzz(solver={"mine": solve}, queries=1).ok
    assert [path.name for path in Path("reports").glob("*/*")] == ["fuzz-verdicts.csv"]


def test_check_uses_output_directory_of_experiment_file() -> None:
    Path("e.toml").write_text('inputs = ["=007.txt"]\nqueries = 2\nout = "paper"\n')
    with pytest.warns(UserWarning, match="wrong"):
        run = pathlab.check("e.toml", algo="mine", solver={"mine": lambda *query: None})
    assert run.folder == Path("paper").absolute() and (run.folder / "solvers").is_dir()


def test_manifest_records_equivalent_command_line() -> None:
    run = pathlab.check("=007.txt", algo="jps", queries=2)
    manifest = json.loads((run.folder / "run.json").read_text())
    assert manifest["program"] == "pathlab"
    assert " ".join(manifest["command"]) == "pathlab check --algo jps --queries 2 -- =007.txt"


def test_shards_with_function_solver_can_be_merged() -> None:
    def find_path(free: Free, start: Point, goal: Point) -> object:
        return pathlab.Pathfinder(free).find(start, goal)

    for shard in ("1", "2"):
        solvers = {"mine": find_path}
        pathlab.check("=007.txt", algo="mine", solver=solvers, shard=f"{shard}/2", out=shard)
    program = Path(sys.executable).with_name("pathlab")
    subprocess.run([program, "merge", "1", "2", "--out", "merged"], check=True)
    assert json.loads(Path("merged/run.json").read_text())["rows"] == 200


def test_commands_run_own_query_pairs_in_order() -> None:
    pairs = [((0, 0), (2, 5)), ((2, 0), (2, 3)), ((0, 2), (0, 0))]
    Path("a b,c.txt").write_text(Path("=007.txt").read_text())
    for level in ("=007.txt", Path("a b,c.txt"), pathlab.load("=007.txt").free):
        rows = pathlab.check(level, queries=pairs, algo="jps").results
        endpoints = rows[["start_y", "start_x", "goal_y", "goal_x"]].to_numpy()
        assert endpoints.reshape(-1, 2, 2).tolist() == np.array(pairs).tolist()
        assert list(rows["verdict"]) == ["ok", "ok", "invalid-query"] and rows["cost"][1] == 3
    run = pathlab.run("=007.txt", queries=zip([(0, 0)], [(2, 5)], strict=True), radius=0.1)
    assert run.ok and pathlab.check(run.folder / "experiment.toml").ok


def test_check_rejects_invalid_query_pairs() -> None:
    for queries in ([], [(0, 0), (1, 1)], [((0, 0), (1.5, 1))], [((0, 0), (1,))]):
        with pytest.raises(TypeError, match="pairs"):
            pathlab.check("=007.txt", queries=queries)
    for inputs in ([], ["starter"], ["=007.txt", "=007.txt"]):
        with pytest.raises(ValueError, match="exactly one input"):
            pathlab.check(*inputs, queries=[((0, 0), (0, 1))])
    with pytest.raises(ValueError, match=r"(?s)\(0,3\) is outside.*column,row"):
        pathlab.check("=007.txt", queries=[((0, 0), (3, 0))])


def test_solver_function_reports_counters() -> None:
    def solve(free: Free, start: Point, goal: Point, counters: Counter[str]) -> object:
        counters["expanded"] += 7
        counters["restarts"] += 2
        return pathlab.Pathfinder(free).find(start, goal)

    rows = pathlab.check("=007.txt", algo="mine", solver={"mine": solve}, queries=3).results
    assert list(rows["expanded"]) == [7] * 3 and set(rows["counters"]) == {"restarts=2"}
    for invalid_counters in ({"two words": 1}, {"ratio": 0.5}):
        solvers = {"mine": lambda *query, counters, new=invalid_counters: counters.update(new)}
        with pytest.warns(UserWarning, match="crash"):
            run = pathlab.check("=007.txt", algo="mine", solver=solvers, queries=1)
        assert "counter" in run.results["detail"][0]


def test_docstrings_list_options_as_keywords() -> None:
    for command, expected in [
        (pathlab.run, "agent_size=N"),
        (pathlab.check, "no_report=True"),
        (pathlab.explain, "start=LOCATION"),
        (pathlab.fuzz, "exhaustive=True"),
        (pathlab.plot, "metric="),
        (pathlab.table, "out="),
        (pathlab.load, "inflation_radius=R"),
    ]:
        assert f"\n  {expected}" in str(command.__doc__) and "--" not in str(command.__doc__)


def test_commands_take_agent_size() -> None:
    free = np.ones((4, 5), bool)
    free[1, 2] = False
    output = pathlab.explain(free, start=(0, 0), goal=(0, 3), agent_size=2, algo="astar")
    assert "with a 2x2 agent, the optimum is 7" in output.text
    assert pathlab.check(free, agent_size=2, queries=5).ok

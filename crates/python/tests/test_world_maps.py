"""Tests of world coordinates, cost arrays and import warnings."""

import dataclasses
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pathlab
import pytest

IMPORTS_DIRECTORY = Path(__file__).parents[2] / "pathlab" / "tests" / "imports"
ROS_YAML = (
    "image: a.pgm\nresolution: 0.5\norigin: [10, 20, 0]\nnegate: 0\n"
    "occupied_thresh: 0.65\nfree_thresh: 0.196\n"
)


@pytest.fixture(autouse=True)
def enter_test_directory(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("a.yaml").write_text(ROS_YAML)
    Path("a.pgm").write_text(
        "P2 5 3 255\n255 255 0 255 255\n255 255 255 255 255\n205 255 0 255 255\n"
    )


def test_level_converts_cells_and_world_positions() -> None:
    level = pickle.loads(pickle.dumps(pathlab.load("a.yaml")))
    assert (level.resolution, level.origin, level.transform.unit) == (0.5, (10, 20, 0), "m")
    assert level.to_cell((10.6, 20.1)) == (2, 1)
    assert level.to_world((2, 1)).tolist() == [10.75, 20.25]
    cells = np.argwhere(level.free)
    assert np.array_equal(level.to_cell(level.to_world(cells)), cells)
    with pytest.raises(ValueError, match="outside the map"):
        level.to_cell((0, 0))
    with pytest.raises(ValueError, match="world coordinates"):
        pathlab.Level(level.free).to_world((0, 0))


@pytest.mark.parametrize(
    ("moves", "expected"),
    [("octile", [[10.25, 20.75], [12.25, 20.75]]), ("any-angle", [[10, 21], [12, 21]])],
)
def test_path_converts_as_centres_or_corners(moves: str, expected: list[list[float]]) -> None:
    level = pathlab.load("a.yaml")
    path = pathlab.Pathfinder(level, moves=moves).find((1, 0), (1, 4))
    assert path is not None and level.to_world(path).tolist() == expected


def test_commands_keep_units_of_level() -> None:
    loaded_level = pathlab.load("a.yaml")
    for level in [
        loaded_level,
        pathlab.Level(loaded_level.free, None, None, None, 0.5, (10, 20, 0)),
    ]:
        query = {"start": "10.1m,20.6m", "goal": (1, 4), "algo": "astar"}
        assert "(2.000 m)" in pathlab.explain(level, radius=0.25, **query).text
        with pytest.warns(UserWarning, match="--radius 0.35 blocks the cell 0,1"):
            assert "no path" in pathlab.explain(level, radius=0.35, **query).text

    raster = pathlab.load(IMPORTS_DIRECTORY / "esri" / "cost.asc", costs="values")
    assert (raster.cost_rule, raster.to_cell((500015, 4000135))) == ("ends", (0, 0))
    assert "length 30.000" in pathlab.explain(raster, start=(0, 0), goal=(0, 1)).text
    with pytest.raises(ValueError, match="shape"):
        dataclasses.replace(raster, free=raster.free[1:]).to_world((0, 0))


def test_nan_and_masked_cells_are_blocked() -> None:
    costs = np.array([[1, np.nan, 1], [2, 2, 2]])
    masked_costs = np.ma.masked_equal([[1, 0, 1], [2, 2, 2]], 0)
    for array in [costs, masked_costs]:
        path = pathlab.Pathfinder(costs=array, cost_rule="entered").find((0, 0), (0, 2))
        assert path is not None and path.cost == 7
        output = pathlab.explain(costs=array, cost_rule="entered", start=(0, 0), goal=(0, 2))
        assert "the optimum is 7" in output.text
    free = np.ma.masked_array(np.ones((1, 3), bool), [[False, True, False]])
    assert pathlab.Pathfinder(free).find((0, 0), (0, 2)) is None


def test_run_and_check_take_cost_array() -> None:
    free, costs = np.ones((1, 2), bool), np.array([[2.0, 4.0]])
    for run in [pathlab.check(free, costs=costs), pathlab.run(costs=costs, no_report=True)]:
        assert run.ok and run.results["cost"].max() == 3
    with pytest.raises(ValueError, match="pathlab.load"):
        pathlab.run("a.yaml", costs=costs)


def test_import_warnings_are_python_warnings() -> None:
    Path("a.yaml").write_text(ROS_YAML.replace("0.196", "0.25"))
    with pytest.warns(UserWarning, match="0.196") as records:
        pathlab.load("a.yaml")
        pathlab.check("a.yaml", algo="jps")
        pathlab.explain("a.yaml", start=(1, 0), goal=(1, 4))
    assert [record.filename for record in records] == [__file__] * 3


@pytest.mark.parametrize("moves", ["any-angle", "king", "octile-cut", "octile-squeeze"])
def test_level_is_rejected_where_its_clearance_does_not_hold(moves: str) -> None:
    level = pathlab.load("a.yaml", radius=0.1, moves="octile")
    assert level.clearance_moves == ("octile", "four")
    assert pathlab.Pathfinder(level, moves="four").find((1, 0), (1, 4)) is not None
    remedy = f'again with moves="{moves}"'
    with pytest.raises(ValueError, match=remedy):
        pathlab.Pathfinder(level, moves=moves)
    with pytest.raises(ValueError, match=remedy):
        pathlab.check(level, moves=moves)
    with pytest.raises(ValueError, match="experiment file's moves"):
        pathlab.run("experiment.toml", level)
    for radius, load_moves in [(0.1, None), (0.1, moves), (0, "four")]:
        level = pathlab.load("a.yaml", radius=radius, moves=load_moves)
        assert pathlab.Pathfinder(level, moves=moves).moves == moves


def test_named_locations_need_file() -> None:
    level = pathlab.load("a.yaml")
    values: list[Any] = [level, level.free]
    for value in values:
        assert np.array_equal(pathlab.load(value).free, level.free)
        with pytest.raises(ValueError, match="pass the map's file"):
            pathlab.explain(value, start="spawn", goal=(1, 4))


def test_radius_and_inflation_cost_apply_to_arrays() -> None:
    free = np.array([[False, True, True, True, True]])
    assert pathlab.load(free, radius=1.5, moves="four").free.tolist() == [[0, 0, 1, 1, 1]]
    inflation: dict[str, Any] = dict(
        radius=1.5, inflation_radius=3, inflation_decay=1, moves="four"
    )
    level = pathlab.load(free, **inflation)
    assert np.array_equal(np.asarray(level.costs), [[np.inf, np.inf, 11, 4.68, 1]])
    assert pathlab.load(level).clearance_moves == ("octile", "four")
    level = pathlab.load(costs=np.where(free, 2.0, np.inf), inflation_cost=1, **inflation)
    assert np.array_equal(np.asarray(level.costs), [[np.inf, np.inf, 3, 2.37, 2]])

    assert "optimum is 10.68" in pathlab.explain(free, start=(0, 2), goal=(0, 4), **inflation).text
    assert pathlab.check(free, queries=3, **inflation).results["start_x"].min() >= 2
    with pytest.raises(ValueError, match="^--radius 9 blocks every cell"):
        pathlab.load(free, radius=9)

"""Tests of Pathfinder, against scipy and on invalid input."""

import os
import pickle
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pathlab
import pytest
from numpy.typing import NDArray
from pathlab import Pathfinder
from scipy.sparse import csgraph

FREE = np.array([[1, 1, 0, 1], [1, 1, 0, 1], [1, 1, 1, 1]]) == 1


def compute_expected_costs(costs: NDArray[np.float64]) -> NDArray[np.float64]:
    """All-pairs costs by scipy, under `four` moves and the cost rule `entered`."""
    cells = np.argwhere(np.ones(costs.shape))
    are_neighbours = np.abs(cells[:, None] - cells[None]).sum(axis=2) == 1
    edges = np.where(are_neighbours & np.isfinite(costs).reshape(-1, 1), costs.ravel(), np.inf)
    expected = np.asarray(csgraph.dijkstra(edges), np.float64)
    expected[np.isinf(costs).ravel()] = np.inf
    return expected.reshape(costs.shape * 2)


def test_find_uses_row_column_points_in_any_memory_order() -> None:
    strided = np.repeat(FREE, 2, axis=1)[:, ::2]
    for free in [FREE, np.asfortranarray(FREE), strided, FREE[::-1].copy()[::-1], FREE.tolist()]:
        path = Pathfinder(free).find((0, 1), np.array([0, 3]))
        assert path is not None and path.cost == 6
        assert path.cells.tolist() == [[0, 1], [1, 1], [2, 1], [2, 2], [2, 3], [1, 3], [0, 3]]
    assert Pathfinder(FREE).find((0, 0), (0, 2)) is None


def test_any_angle_path_has_waypoints_but_no_cells() -> None:
    path = Pathfinder(FREE, moves="any-angle").find((0, 0), (0, 3))
    assert path is not None and path.cost == pytest.approx(8**0.5 + 3)
    assert path.waypoints.tolist() == [[0, 0], [2, 2], [2, 3], [0, 3]]
    assert not hasattr(path, "cells")


@pytest.mark.parametrize("seed", range(10))
def test_every_query_method_matches_scipy(seed: int) -> None:
    costs = np.random.default_rng(seed).choice([1, 2.5, 0.123, np.inf], (7, 5)).T
    expected, cells = compute_expected_costs(costs), np.argwhere(np.ones(costs.shape))
    finder = Pathfinder(costs=costs, moves="four", cost_rule="entered")

    def get_cost(path: pathlab.Path | None) -> float:
        return np.inf if path is None else path.cost

    actual = [get_cost(path) for path in finder.find_many((1, 2), cells)]
    assert actual == pytest.approx(expected[1, 2].ravel())
    with ThreadPoolExecutor(3) as pool:
        assert [get_cost(path) for path in pool.map(finder.find, [(1, 2)] * 35, cells)] == actual

    goals = [(0, 6), (4, 1)]
    min_costs = np.minimum(expected[:, :, 0, 6], expected[:, :, 4, 1])
    goal_costs = [get_cost(finder.nearest_goal(cell, goals)) for cell in cells]
    assert goal_costs == pytest.approx(min_costs.ravel())
    field = finder.distance_field(goals, limit=4)
    assert field.costs == pytest.approx(np.where(min_costs <= 4, min_costs, np.inf))
    for cell in np.argwhere((min_costs > 0) & (min_costs <= 4)):
        next_cell = tuple(cell + field.directions[tuple(cell)])
        assert costs[next_cell] + min_costs[next_cell] == pytest.approx(min_costs[tuple(cell)])


@pytest.mark.parametrize("algorithm", [None, "astar", "dstar-lite", "astar:landmarks=2"])
def test_every_query_method_matches_scipy_after_random_patches(algorithm: str | None) -> None:
    random = np.random.default_rng(1)
    costs, cells = np.ones((5, 7)), np.argwhere(np.ones((5, 7)))
    costs[0, 0] = 2
    finder = Pathfinder(costs=costs, algorithm=algorithm, moves="four", cost_rule="entered")
    field = finder.track_distance_field((4, 6))
    for _ in range(25):
        row, column = random.integers((4, 5))
        patch = random.choice([1, 1, 2.5, 0.123, np.inf], (2, 3))
        finder.apply_patch((row, column), costs=patch)
        costs[row : row + 2, column : column + 3] = patch
        expected = compute_expected_costs(costs)[:, :, 4, 6]
        for paths in (
            [finder.find(cell, (4, 6)) for cell in cells],
            finder.find_many(cells, (4, 6)),
            [finder.nearest_goal(cell, (4, 6)) for cell in cells],
        ):
            actual = [np.inf if path is None else path.cost for path in paths]
            assert actual == pytest.approx(expected.ravel())
        assert field.to_distance_field().costs == pytest.approx(expected)
        assert [field.get_cost(cell) for cell in cells] == pytest.approx(expected.ravel())


@pytest.mark.parametrize("moves", ["octile", "any-angle"])
def test_closed_door_invalidates_path_and_survives_pickling(moves: str) -> None:
    finder = Pathfinder(FREE, moves=moves)
    path = finder.find((0, 0), (0, 3))
    assert path is not None and finder.is_path_valid(path)
    finder.apply_patch((2, 2), free=False)
    assert not finder.is_path_valid(path)
    assert pickle.loads(pickle.dumps(finder)).find((0, 0), (0, 3)) is None
    finder.apply_patch((2, 2), free=[[True]])
    assert finder.find((0, 0), (0, 3)) == path


def test_blocked_cell_keeps_its_cost_through_pickling() -> None:
    closed_by_patch = Pathfinder(costs=[[2, 5, 2]], cost_rule="entered")
    closed_by_patch.apply_patch((0, 1), free=False)
    closed_with_cost = Pathfinder(costs=[[2, 2, 2]], cost_rule="entered")
    closed_with_cost.apply_patch((0, 1), free=False, costs=5)
    closed_initially = Pathfinder([[True, False, True]], costs=[[2, 5, 2]], cost_rule="entered")
    finders = [closed_by_patch, closed_with_cost, closed_initially]
    for finder in finders + pickle.loads(pickle.dumps(finders)):
        assert finder.find((0, 0), (0, 2)) is None
        finder.apply_patch((0, 1), free=True)
        assert finder.find((0, 0), (0, 2)).cost == 7


def test_tracked_field_gives_direction_as_rows_and_columns() -> None:
    finder = Pathfinder(FREE, moves="four")
    field = finder.track_distance_field((0, 3))
    assert field.get_direction((1, 3)) == (-1, 0)
    finder.apply_patch((0, 2), free=True)
    assert (field.get_direction((0, 1)), field.get_cost((0, 1))) == ((0, 1), 2)


@pytest.mark.parametrize(
    ("top_left", "arguments", "error", "pattern"),
    [
        ((2, 2), {"free": np.zeros((2, 1), bool)}, IndexError, r"shape \(2, 1\) at \(2, 2\)"),
        ((-1, 0), {"free": False}, IndexError, "off a map"),
        ((2, 2), {"costs": [[np.inf, -1]]}, ValueError, r"costs\[0, 1\]"),
        ((2, 2), {"costs": 0}, ValueError, "inf"),
        ((2, 2), {"free": 0}, TypeError, "boolean"),
        ((2, 2), {"free": [False, False]}, ValueError, "2D"),
        ((2, 2), {}, TypeError, "free="),
        ((1, 2), {"free": [[True], [False]]}, ValueError, r"\(1, 2\), which has never had a cost"),
    ],
)
def test_invalid_patch_changes_nothing(
    top_left: tuple[int, int], arguments: dict[str, Any], error: type[Exception], pattern: str
) -> None:
    finder = Pathfinder(costs=np.where(FREE, np.arange(1, 13).reshape(3, 4), np.inf))
    expected = finder.find((0, 0), (0, 3))
    with pytest.raises(error, match=pattern):
        finder.apply_patch(top_left, **arguments)
    assert finder.find((0, 0), (0, 3)) == expected


def test_searches_see_whole_patches_from_another_thread() -> None:
    finder = Pathfinder(np.ones((3, 3), bool), moves="four")
    walls = [np.array([[True], [False], [False]]), np.array([[False], [False], [True]])]
    finder.apply_patch((0, 1), walls[0])

    def patch_and_search(index: int) -> set[float | None]:
        finder.apply_patch((0, 1), walls[index % 2])
        paths = [finder.find((1, 0), (1, 2)), *finder.find_many((1, 0), (1, 2))]
        return {None if path is None else path.cost for path in paths}

    with ThreadPoolExecutor(4) as pool:
        assert set().union(*pool.map(patch_and_search, range(200))) == {4}


def test_pickle_round_trip_preserves_pathfinder_and_path() -> None:
    costs = np.where(FREE, np.arange(1.0, 13).reshape(3, 4), np.inf)
    finder = Pathfinder(costs=costs, algorithm="astar:weight=2", moves="four", cost_rule="entered")
    path = finder.find((0, 0), (0, 3))
    finder_copy, path_copy = pickle.loads(pickle.dumps((finder, path)))
    assert repr(finder_copy) == "<Pathfinder: astar:weight=2, four moves, shape (3, 4)>"
    assert finder_copy.find((0, 0), (0, 3)) == path_copy == path != finder.find((0, 3), (0, 0))
    assert path is not None and (path_copy.cost, path_copy.cells.tolist()) == (
        53,
        path.cells.tolist(),
    )


def test_waypoints_omit_collinear_cells_for_every_method() -> None:
    finder = Pathfinder(pd.DataFrame(FREE).astype("boolean"), algorithm="astar")
    for path in finder.find((2, 0), (2, 3)), finder.nearest_goal((2, 0), {(2, 3), (0, 3)}):
        assert path is not None and path.waypoints.tolist() == [[2, 0], [2, 3]]


def test_nearest_reachable_returns_free_cell_for_blocked_goal() -> None:
    assert Pathfinder(FREE).nearest_reachable((0, 0), (0, 2)) == (0, 1)


@pytest.mark.parametrize(
    ("call", "error", "pattern"),
    [
        (lambda: Pathfinder(FREE.astype(int)), TypeError, "grid == 0"),
        (lambda: Pathfinder("level.png"), ValueError, "pathlab.load"),
        (lambda: Pathfinder(np.ones((0, 3), bool)), ValueError, "at least one cell"),
        (lambda: Pathfinder(np.broadcast_to(True, (10**6, 10**6))), ValueError, "too large"),
        (lambda: Pathfinder(costs=FREE * 1), ValueError, r"costs\[0, 2\]"),
        (lambda: Pathfinder(FREE, costs=np.ones((4, 3))), ValueError, "shape"),
        (lambda: Pathfinder(FREE, algorithm="jsp"), ValueError, "jps"),
        (lambda: Pathfinder(FREE, algorithm="jps", moves="king"), ValueError, "king"),
        (lambda: Pathfinder(FREE, cost_rule="ends"), ValueError, "needs costs"),
        (lambda: Pathfinder(FREE).find((3, 0), (0, 0)), IndexError, "3 rows"),
        (lambda: Pathfinder(FREE).find((0, 0), (-1, 2**40)), IndexError, "off"),
        (lambda: Pathfinder(FREE).find((0, 0, 0), (0, 0)), TypeError, "row, column"),
        (lambda: Pathfinder(FREE).find_many([(0.5, 0)], (0, 0)), TypeError, "whole"),
        (lambda: Pathfinder(FREE).nearest_goal((0, 0), np.nonzero(~FREE)), TypeError, "argwhere"),
        (lambda: Pathfinder(FREE).distance_field((0, 0), np.nan), ValueError, "limit"),
        (lambda: Pathfinder(FREE, moves="any-angle").distance_field((0, 0)), ValueError, "cells"),
    ],
)
def test_pathfinder_rejects_invalid_input(
    call: Callable[[], Any], error: type[Exception], pattern: str
) -> None:
    with pytest.raises(error, match=pattern):
        call()


def test_sigint_interrupts_long_search_and_preprocessing() -> None:
    free = np.random.default_rng(1).random((900, 900)) > 0.002
    free[450, :-1], free[[0, -1], 0], free[:, -2:] = False, True, True
    free[450, -2] = False
    naive = Pathfinder(free, algorithm="naive")
    calls: list[Callable[[], object]] = [
        lambda: naive.find((0, 0), (899, 0)),
        lambda: naive.find_many([(0, 0)] * 100, (899, 0)),
        lambda: Pathfinder(free, algorithm="hub-labels"),
    ]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for call in calls:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            call()
    assert naive.find((0, 0), (0, 0)) is not None


def test_interrupted_rebuild_changes_nothing_and_rejects_calls_from_handler() -> None:
    free = np.zeros((500, 500), bool)
    free[0, :3] = True
    finder = Pathfinder(free, algorithm="hub-labels")
    noise = np.random.default_rng(1).random(free.shape) > 0.01
    noise[0, 1] = False
    previous_handler = signal.signal(signal.SIGINT, lambda *_: finder.find((0, 0), (0, 2)))
    with pytest.raises(RuntimeError, match="signal handler"):
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        finder.apply_patch((0, 0), noise)
    signal.signal(signal.SIGINT, previous_handler)
    path = finder.find((0, 0), (0, 2))
    assert path is not None and path.cost == 2


@pytest.mark.parametrize(
    "algorithm", ["cpd", "hpa:cluster=4", "jps-plus:bounding=optimal", "ara", "fringe", "ida"]
)
def test_baseline_finds_path_and_first_move_after_pickling(algorithm: str) -> None:
    finder = pickle.loads(pickle.dumps(Pathfinder(FREE, algorithm=algorithm, moves="four")))
    assert finder.find_or_raise((0, 1), (0, 3)).cost == 6
    assert finder.find_first_move((0, 1), (0, 3)) == (1, 1)
    assert finder.find_first_move((0, 1), (0, 1)) is None
    assert finder.find_first_move((0, 1), (0, 2)) is None

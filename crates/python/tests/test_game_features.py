"""Tests of agent sizes, time-sliced searches, saved indexes and failed queries."""

import pathlib
import pickle
import signal
from collections.abc import Callable
from typing import Any

import numpy as np
import pathlab
import pytest
from pathlab import NoPathError, Pathfinder
from scipy import ndimage

# The wall in column 4 has a door of one cell in row 1, and one of two cells in rows 4 and 5.
DOORS = np.ones((6, 10), bool)
DOORS[[0, 2, 3], 4] = False


def test_sizes_share_map_and_patches() -> None:
    small = Pathfinder(DOORS, agent_size=[1, 2], moves="four")
    large = small.with_agent_size(2)
    assert [finder.find_or_raise((1, 0), (1, 8)).cost for finder in (small, large)] == [8, 14]
    assert large.distance_field((1, 8)).costs[1, 0] == 14
    assert not large.is_path_valid(small.find_or_raise((1, 0), (1, 8)))
    assert large.find_nearest_free_cell((5, 9)) == (4, 8)

    small.apply_patch((5, 4), False)
    assert large.find_many((1, 0), (1, 8)) == [None]
    assert large.distance_field((1, 8)).costs[1, 0] == np.inf
    assert repr(large) == "<Pathfinder: jps, four moves, agent size 2, shape (6, 10)>"


@pytest.mark.parametrize("size", [2, 3])
def test_agent_field_equals_field_on_eroded_map(size: int) -> None:
    free = np.random.default_rng(size).random((30, 40)) > 0.03
    free[:size, :size] = True
    fits = ndimage.minimum_filter(free, size, mode="constant", origin=-(size // 2))
    expected = Pathfinder(fits).distance_field((0, 0)).costs
    assert np.array_equal(Pathfinder(free, agent_size=size).distance_field((0, 0)).costs, expected)


def test_inflation_follows_patches() -> None:
    free = np.ones((15, 15), bool)
    options: dict[str, Any] = {"radius": 1.2, "inflation_radius": 4}
    finder = Pathfinder(free, **options)
    finder.apply_patch((7, 7), False)
    free[7, 7] = False
    expected = Pathfinder(pathlab.load(free, moves="octile", **options)).find((7, 0), (7, 14))
    path = finder.find_or_raise((7, 0), (7, 14))
    assert expected is not None and path.cost == expected.cost > 16
    assert finder.find((7, 6), (0, 0)) is None


def test_radius_is_in_unit_of_level() -> None:
    level = pathlab.Level(DOORS, resolution=0.1, origin=(0, 0, 0))
    assert Pathfinder(level, radius=0.05).find((1, 0), (1, 8)) is not None
    assert Pathfinder(level, radius=0.06).find_or_raise((1, 0), (1, 8)).cost > 8


@pytest.mark.parametrize("algorithm", ["astar", "dijkstra", "jps"])
def test_pending_searches_give_paths_of_find(algorithm: str) -> None:
    finder = Pathfinder(DOORS, algorithm=algorithm)
    queries = [((0, 0), (0, 9)), ((3, 9), (3, 0))]
    searches = [finder.start_search(*query) for query in queries]
    for search, (start, _) in zip(searches, queries, strict=True):
        assert finder.resume_search(search, expansions=1) == search.status == "running"
        partial_path = finder.find_partial_path(search)
        assert partial_path is not None and partial_path[0] == start
        assert (search.expanded, search.path) == (1, None)
    for search, query in zip(searches, queries, strict=True):
        assert finder.resume_search(search, seconds=60) == "found"
        assert search.path == finder.find(*query)


def test_running_search_sees_patch() -> None:
    finder = Pathfinder(DOORS, algorithm="astar")
    search = finder.start_search((1, 0), (1, 8))
    finder.resume_search(search, expansions=6)
    finder.apply_patch((0, 4), np.zeros((6, 1), bool))
    assert finder.resume_search(search, expansions=1000) == "no-path"
    assert search.no_path_reason == "disconnected"


def test_signal_interrupts_resumable_search() -> None:
    free = np.ones((1500, 1500), bool)
    free[750, :-1] = False
    finder = Pathfinder(free, algorithm="astar:closed=scan")
    previous_handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        finder.find((0, 0), (1499, 0))
    signal.signal(signal.SIGALRM, previous_handler)
    assert finder.is_resumable and finder.find_or_raise((0, 0), (0, 3)).cost == 3


@pytest.mark.parametrize("algorithm", ["jps", "hub-labels"])
def test_failed_query_gives_reason(algorithm: str) -> None:
    finder = Pathfinder([[True, False, True]], algorithm=algorithm)
    for start, goal, expected in [
        (1, 0, "start-blocked"),
        (0, 1, "goal-blocked"),
        (0, 2, "disconnected"),
    ]:
        assert finder.find((0, start), (0, goal)) is None
        with pytest.raises(NoPathError, match="^the ") as error:
            finder.find_or_raise((0, start), (0, goal))
        assert pickle.loads(pickle.dumps(error.value)).reason == expected


def test_saved_index_loads_with_its_options(tmp_path: pathlib.Path) -> None:
    finder = Pathfinder(DOORS, algorithm="astar:landmarks=2", moves="four", agent_size=[2, 1])
    finder.save(tmp_path / "doors.index")
    data = finder.to_bytes()
    assert (tmp_path / "doors.index").read_bytes() == data and data in pickle.dumps(finder)
    for copy in (
        Pathfinder.load(tmp_path / "doors.index", DOORS),
        Pathfinder.from_bytes(data, DOORS),
    ):
        assert repr(copy) == repr(finder)
        assert copy.find((1, 0), (1, 8)) == finder.find((1, 0), (1, 8))
    assert pickle.loads(pickle.dumps(finder.with_agent_size(1))).agent_size == 1


def test_mismatched_or_damaged_index_is_rejected(tmp_path: pathlib.Path) -> None:
    data = Pathfinder(DOORS, algorithm="hub-labels").to_bytes()
    for content, free, options, pattern in [
        (data, ~DOORS, {}, "different map"),
        (data, DOORS, {"algorithm": "ch"}, "expected ch, found hub-labels"),
        (data, DOORS, {"agent_size": 2}, "agent sizes"),
        (data, DOORS, {"radius": 1}, r"expected \(radius 1, cell size 1x1\), found none"),
        (data[:-9], DOORS, {}, "truncated"),
        (data[:-20] + bytes([data[-20] ^ 1]) + data[-19:], DOORS, {}, "corrupted"),
    ]:
        assert isinstance(options, dict)
        with pytest.raises(ValueError, match=pattern):
            Pathfinder.from_bytes(content, free, **options)
    with pytest.raises(FileNotFoundError, match="missing.index"):
        Pathfinder.load(tmp_path / "missing.index", DOORS)


def test_path_is_sequence_of_cells_or_any_angle_waypoints() -> None:
    path = Pathfinder(DOORS).find_or_raise((1, 0), (1, 3))
    assert (len(path), list(path), path[-1]) == (4, [(1, 0), (1, 1), (1, 2), (1, 3)], (1, 3))
    any_angle_path = Pathfinder(DOORS, moves="any-angle").find_or_raise((0, 0), (1, 3))
    assert list(any_angle_path) == [(0, 0), (1, 3)]


def test_default_king_path_keeps_to_straight_line() -> None:
    free = np.ones((30, 30), bool)
    for straighten, is_straight in (None, True), (False, False):
        finder = Pathfinder(free, moves="king", straighten=straighten)
        for path in finder.find((15, 0), (15, 29)), finder.nearest_goal((15, 0), (15, 29)):
            assert path is not None and (len(path.waypoints) == 2) == is_straight


def test_path_ends_beside_building() -> None:
    finder = Pathfinder(DOORS)
    for path in (
        finder.find_path_beside((2, 9), (3, 4)),
        finder.find_path_beside((2, 9), (2, 4), shape=(2, 1)),
    ):
        assert path is not None and path[-1] == (2, 5)


def test_field_gives_nearest_and_blocked_sources() -> None:
    finder = Pathfinder(DOORS)
    sources = [(0, 4), (0, 0), (0, 9)]
    with pytest.warns(UserWarning, match=r"1 of the 3 sources.*\(0, 4\)"):
        field = finder.distance_field(sources, with_sources=True)
    assert field.source_indices is not None and field.blocked_sources == (0,)
    assert field.source_indices[0].tolist() == [1, 1, 1, 1, -1, 2, 2, 2, 2, 2]
    assert finder.track_distance_field(sources[1:]).find_nearest_source((5, 8)) == 1


def test_reused_field_equals_new_field() -> None:
    rng = np.random.default_rng(1)
    free = rng.random((60, 70)) > 0.2
    finder = Pathfinder(free)
    field = finder.allocate_distance_field(with_sources=True)
    assert not field.costs.flags.writeable
    for limit in [2, 3, None, 2, 0, 9, None, None]:
        sources = rng.choice(np.argwhere(free), 3)
        expected = finder.distance_field(sources, limit, with_sources=True)
        assert finder.distance_field(sources, limit, out=field) is field
        for name in "costs", "directions", "source_indices":
            assert np.array_equal(getattr(field, name), getattr(expected, name))


def test_real_valued_paths_are_in_rows_and_columns() -> None:
    smoothed = Pathfinder(DOORS).smooth_path(Pathfinder(DOORS).find_or_raise((0, 0), (4, 3)))
    assert (smoothed.points.tolist(), smoothed.cost) == ([[0.5, 0.5], [4.5, 3.5]], 5)
    assert (len(smoothed), list(smoothed)[0], smoothed[-1]) == (2, (0.5, 0.5), (4.5, 3.5))
    level = pathlab.Level(DOORS, resolution=2, origin=(10, 0, 0))
    assert level.to_world(smoothed).tolist() == [[11, 11], [17, 3]]
    finder = Pathfinder(DOORS, moves="any-angle")
    path = finder.find_fractional((0.5, 3.25), (0.5, 9.5))
    assert path is not None and path.points.tolist() == [[0.5, 3.25], [1, 4], [1, 5], [0.5, 9.5]]
    assert finder.find_fractional((0.5, 4.5), (0.5, 9.5)) is None


def resume_new_search(seconds: float | None) -> object:
    finder = Pathfinder(DOORS)
    return finder.resume_search(finder.start_search((0, 0), (0, 1)), seconds=seconds)


@pytest.mark.parametrize(
    ("call", "error", "pattern"),
    [
        (lambda: Pathfinder(DOORS, agent_size=0), ValueError, "from 1 to 255"),
        (lambda: Pathfinder(DOORS, agent_size=-1), ValueError, "positive"),
        (lambda: Pathfinder(DOORS, agent_size=2, moves="any-angle"), ValueError, "radius"),
        (lambda: Pathfinder(DOORS).with_agent_size(2), ValueError, "prepared sizes"),
        (lambda: Pathfinder(DOORS, radius=-1), ValueError, "radius"),
        (
            lambda: Pathfinder(DOORS, moves="any-angle").find_fractional((0, 0), (6.5, 1)),
            IndexError,
            "off",
        ),
        (lambda: resume_new_search(None), TypeError, "either"),
        (lambda: resume_new_search(np.nan), ValueError, "finite"),
        (
            lambda: Pathfinder(DOORS).find_partial_path(
                Pathfinder(DOORS).start_search((0, 0), (0, 1))
            ),
            ValueError,
            "another",
        ),
        (lambda: Pathfinder(DOORS).find_fractional((0, 0), (1, 1)), ValueError, "any-angle"),
        (
            lambda: Pathfinder(DOORS).distance_field(
                (0, 0), out=Pathfinder(DOORS.T).allocate_distance_field()
            ),
            ValueError,
            "shape",
        ),
    ],
)
def test_invalid_call_is_rejected(
    call: Callable[[], Any], error: type[Exception], pattern: str
) -> None:
    with pytest.raises(error, match=pattern):
        call()

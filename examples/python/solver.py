"""A* for pathlab's line protocol: pathlab run --solver mine='python3 solver.py'."""

import heapq
import math
import sys
import time

Cell = tuple[int, int]


def compute_h(x: int, y: int, goal: Cell) -> float:
    """Return the octile distance from (x, y) to `goal`."""
    short, long = sorted((abs(goal[0] - x), abs(goal[1] - y)))
    return long + (math.sqrt(2) - 1) * short


def find_path(free: set[Cell], start: Cell, goal: Cell, *, is_traced: bool = False) -> list[Cell]:
    """Return a shortest octile path, or an empty list. If `is_traced`, print each event."""
    g_values = {start: 0.0}
    parents: dict[Cell, Cell] = {}
    open_list = [(0.0, 0.0, start)]
    while open_list:
        _, cost, (x, y) = heapq.heappop(open_list)
        if (x, y) == goal:
            path = [goal]
            while path[-1] != start:
                path.append(parents[path[-1]])
            return path[::-1]
        if cost > g_values[x, y]:
            continue
        if is_traced:
            print("expand", x, y, cost, compute_h(x, y, goal))
        for nx in (x - 1, x, x + 1):
            for ny in (y - 1, y, y + 1):
                is_legal = {(nx, ny), (nx, y), (x, ny)} <= free
                new_g = cost + math.hypot(nx - x, ny - y)
                if is_legal and new_g < g_values.get((nx, ny), math.inf) - 1e-9:
                    g_values[nx, ny], parents[nx, ny] = new_g, (x, y)
                    h = compute_h(nx, ny, goal)
                    heapq.heappush(open_list, (new_g + h, new_g, (nx, ny)))
                    if is_traced:
                        print("generate", nx, ny, new_g, h, x, y)
    return []


def write_cells(free: set[Cell], top_left: Cell, rows: list[str]) -> None:
    """Overwrite a rectangle of the map with rows of `.` and `@`."""
    for y, row in enumerate(rows, top_left[1]):
        for x, symbol in enumerate(row.strip(), top_left[0]):
            if symbol == ".":
                free.add((x, y))
            else:
                free.discard((x, y))


def main() -> None:
    """Answer requests until the input ends."""
    free: set[Cell] = set()
    for line in sys.stdin:
        match line.split():
            case ["map", _, height, "octile"]:
                free.clear()
                write_cells(free, (0, 0), [next(sys.stdin) for _ in range(int(height))])
                print("ready patch trace", flush=True)
            case ["patch", left, top, _, height]:
                rows = [next(sys.stdin) for _ in range(int(height))]
                started_ns = time.perf_counter_ns()
                write_cells(free, (int(left), int(top)), rows)
                print("ready", time.perf_counter_ns() - started_ns, flush=True)
            case ["query" | "trace" as request, sx, sy, gx, gy]:
                start, goal = (int(sx), int(sy)), (int(gx), int(gy))
                started_ns = time.perf_counter_ns()
                path = find_path(free, start, goal, is_traced=request == "trace")
                elapsed_ns = time.perf_counter_ns() - started_ns
                numbers = (number for cell in path for number in cell)
                print("path" if path else "none", elapsed_ns, *numbers, flush=True)
            case _:
                sys.exit(f"this solver knows only octile moves, and was asked: {line.strip()}")


if __name__ == "__main__":
    main()

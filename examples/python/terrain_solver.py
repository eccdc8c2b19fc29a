"""Dijkstra on terrain: pathlab run starter-terrain --solver mine='python3 terrain_solver.py'."""

import heapq
import math
import sys
import time

Cell = tuple[int, int]


def get_step_cost(costs: dict[Cell, float], rule: str, a: Cell, b: Cell) -> float:
    """Return the length of a step, times the mean cost of the cells that it pays for."""
    paid_for = {"touched": [a, b, (a[0], b[1]), (b[0], a[1])], "ends": [a, b], "entered": [b]}[rule]
    return math.dist(a, b) * sum(costs[cell] for cell in paid_for) / len(paid_for)


def find_path(
    costs: dict[Cell, float], rule: str, start: Cell, goal: Cell, *, is_traced: bool = False
) -> list[Cell]:
    """Return a cheapest octile path, or an empty list. If `is_traced`, print each event."""
    g_values = {start: 0.0}
    parents: dict[Cell, Cell] = {}
    open_list = [(0.0, start)]
    while open_list:
        cost, (x, y) = heapq.heappop(open_list)
        if (x, y) == goal:
            path = [goal]
            while path[-1] != start:
                path.append(parents[path[-1]])
            return path[::-1]
        if cost > g_values[x, y]:
            continue
        if is_traced:
            print("expand", x, y, cost, 0)
        for nx in (x - 1, x, x + 1):
            for ny in (y - 1, y, y + 1):
                if not {(nx, ny), (nx, y), (x, ny)} <= costs.keys():
                    continue
                new_g = cost + get_step_cost(costs, rule, (x, y), (nx, ny))
                if new_g < g_values.get((nx, ny), math.inf):
                    g_values[nx, ny], parents[nx, ny] = new_g, (x, y)
                    heapq.heappush(open_list, (new_g, (nx, ny)))
                    if is_traced:
                        print("generate", nx, ny, new_g, 0, x, y)
    return []


def main() -> None:
    """Answer requests until the input ends."""
    costs: dict[Cell, float] = {}  # of the free cells
    height, rule = 0, "entered"
    for line in sys.stdin:
        match line.split():
            case ["map", _, rows, "octile"]:
                height = int(rows)
                cells = ((x, y, c) for y in range(height) for x, c in enumerate(next(sys.stdin)))
                costs = {(x, y): 1.0 for x, y, c in cells if c == "."}
                print("ready terrain=touched,ends,entered patch trace", flush=True)
            case ["costs", rule]:
                numbers = [next(sys.stdin).split() for _ in range(height)]
                costs = {(x, y): float(numbers[y][x]) for x, y in costs}
                print("ready", flush=True)
            case ["patch" | "patch-costs" as request, left, top, _, rows]:
                lines = [next(sys.stdin).strip() for _ in range(int(rows))]
                started_ns = time.perf_counter_ns()
                for y, row in enumerate(lines, int(top)):
                    values = [c == "." for c in row] if request == "patch" else row.split()
                    for x, value in enumerate(values, int(left)):
                        costs[x, y] = float(value)
                        if not costs[x, y]:
                            del costs[x, y]
                print("ready", time.perf_counter_ns() - started_ns, flush=True)
            case ["query" | "trace" as request, sx, sy, gx, gy]:
                start, goal = (int(sx), int(sy)), (int(gx), int(gy))
                started_ns = time.perf_counter_ns()
                path = find_path(costs, rule, start, goal, is_traced=request == "trace")
                elapsed_ns = time.perf_counter_ns() - started_ns
                points = (number for cell in path for number in cell)
                print("path" if path else "none", elapsed_ns, *points, flush=True)
            case _:
                sys.exit(f"this solver knows only octile moves, and was asked: {line.strip()}")


if __name__ == "__main__":
    main()

// A* for pathlab's line protocol:
//   c++ -std=c++17 -O2 -o solver solver.cpp
//   pathlab run --solver 'mine=./solver {w}' --algo mine:w=1/1.5/2 --bound 'mine={w}'
// The argument is a weight for the heuristic. Without it, the paths are optimal.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <queue>
#include <string>
#include <tuple>
#include <vector>

struct Search {
    int width = 0, height = 0;
    std::vector<std::string> rows;
    std::vector<double> g_values;
    std::vector<int> parent, touched;
    long expanded = 0, improved = 0;

    bool is_free(int x, int y) const {
        return x >= 0 && y >= 0 && x < width && y < height && rows[y][x] == '.';
    }

    double get_distance(int from, int to) const {
        int dx = std::abs(from % width - to % width), dy = std::abs(from / width - to / width);
        return std::max(dx, dy) + (std::sqrt(2.0) - 1) * std::min(dx, dy);
    }

    // The cells of a path from the start to the goal, or none. With is_traced, it prints each event.
    template <bool is_traced>
    std::vector<int> find_path(int start, int goal, double weight) {
        using Entry = std::tuple<double, double, int>;  // f, g and the cell
        std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
        std::vector<int> path;
        expanded = improved = 0;
        g_values[start] = 0, parent[start] = -1, touched = {start};
        open.emplace(0, 0, start);
        while (!open.empty()) {
            auto [f, g, cell] = open.top();
            open.pop();
            if (g > g_values[cell]) continue;
            if (cell == goal) {
                for (int ancestor = goal; ancestor >= 0; ancestor = parent[ancestor]) path.push_back(ancestor);
                break;
            }
            expanded++;
            int x = cell % width, y = cell / width;
            if constexpr (is_traced) {
                double h = weight * get_distance(cell, goal);
                std::cout << "expand " << x << ' ' << y << ' ' << g << ' ' << h << '\n';
            }
            for (int nx = x - 1; nx <= x + 1; nx++) {
                for (int ny = y - 1; ny <= y + 1; ny++) {
                    if (!is_free(nx, ny) || !is_free(nx, y) || !is_free(x, ny)) continue;
                    int neighbour = ny * width + nx;
                    double new_g = g + (nx != x && ny != y ? std::sqrt(2.0) : 1.0);
                    if (new_g >= g_values[neighbour] - 1e-9) continue;
                    if (g_values[neighbour] == INFINITY) touched.push_back(neighbour); else improved++;
                    g_values[neighbour] = new_g, parent[neighbour] = cell;
                    double h = weight * get_distance(neighbour, goal);
                    open.emplace(new_g + h, new_g, neighbour);
                    if constexpr (is_traced) {
                        std::cout << "generate " << nx << ' ' << ny << ' ' << new_g << ' ' << h;
                        std::cout << ' ' << x << ' ' << y << '\n';
                    }
                }
            }
        }
        for (int cell : touched) g_values[cell] = INFINITY;
        std::reverse(path.begin(), path.end());
        return path;
    }
};

int main(int argument_count, char** arguments) {
    double weight = argument_count > 1 ? std::stod(arguments[1]) : 1;
    std::ios::sync_with_stdio(false);
    std::cout.precision(9);
    Search search;
    for (std::string request; std::cin >> request;) {
        if (request == "map") {
            std::string moves;
            std::cin >> search.width >> search.height >> moves;
            if (moves != "octile") return std::cerr << "this solver knows only octile moves\n", 1;
            search.rows.resize(search.height);
            for (auto& row : search.rows) std::cin >> row;
            search.g_values.assign(search.width * search.height, INFINITY);
            search.parent.resize(search.g_values.size());
            std::cout << "ready patch trace" << std::endl;
            continue;
        }
        if (request == "patch") {
            int left, top, width, height;
            std::cin >> left >> top >> width >> height;
            std::vector<std::string> rows(height);
            for (auto& row : rows) std::cin >> row;
            auto started = std::chrono::steady_clock::now();
            for (int y = 0; y < height; y++) search.rows[top + y].replace(left, width, rows[y]);
            std::chrono::nanoseconds time = std::chrono::steady_clock::now() - started;
            std::cout << "ready " << time.count() << std::endl;
            continue;
        }
        int sx, sy, gx, gy;
        std::cin >> sx >> sy >> gx >> gy;
        int start = sy * search.width + sx, goal = gy * search.width + gx;
        auto started = std::chrono::steady_clock::now();
        auto path = request == "trace" ? search.find_path<true>(start, goal, weight)
                                       : search.find_path<false>(start, goal, weight);
        std::chrono::nanoseconds time = std::chrono::steady_clock::now() - started;
        std::cout << (path.empty() ? "none " : "path ") << time.count();
        for (int cell : path) std::cout << ' ' << cell % search.width << ' ' << cell / search.width;
        std::cout << " expanded=" << search.expanded << " improved=" << search.improved << std::endl;
    }
}

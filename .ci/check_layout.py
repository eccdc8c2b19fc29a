"""Fail if a crate's modules import each other in a cycle, or if it has a forbidden dependency."""

import graphlib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ItemPath = tuple[str, ...]

ALGORITHM_CRATES = {
    f"pathlab-{name}"
    for name in (
        "any-angle",
        "astar",
        "cpd",
        "dijkstra",
        "hierarchy",
        "hpa",
        "incremental",
        "jps",
        "naive",
        "preprocessing",
        "search",
    )
}
FORBIDDEN_DEPENDENCIES = {
    "pathlab-verify": ALGORITHM_CRATES,
    "pathlab-harness": ALGORITHM_CRATES,
    "pathlab-report": ALGORITHM_CRATES,
    "pathlab-formats": ALGORITHM_CRATES | {"clap", "ureq"},
}
USE_STATEMENT = re.compile(r"^\s*(pub(?:\(\w+\))? )?use ([^;]+);", re.MULTILINE)
INNERMOST_GROUP = re.compile(r"([\w:]*)\{([^{}]*)\}")


def expand_use_tree(tree: str) -> list[ItemPath]:
    """Expands `a::{b, c::d}` to `(a, b)` and `(a, c, d)`."""

    def expand_group(group: re.Match[str]) -> str:
        return ",".join(group[1] + item for item in group[2].split(",") if item)

    tree = re.sub(r" as \w+|\s", "", tree)
    while "{" in tree:
        tree = INNERMOST_GROUP.sub(expand_group, tree)
    return [tuple(path.split("::")) for path in tree.split(",")]


class Crate:
    """The source of each module of a library crate, without comments and unit tests."""

    def __init__(self, source_directory: Path) -> None:
        self.sources: dict[ItemPath, str] = {}
        for file in source_directory.rglob("*.rs"):
            parts = file.relative_to(source_directory).with_suffix("").parts
            if parts[-1] not in ("main", "tests"):
                source = file.read_text().partition("#[cfg(test)]\nmod tests {")[0]
                module = tuple(part for part in parts if part not in ("lib", "mod"))
                self.sources[module] = re.sub(r"//.*", "", source)

    def resolve_path(self, module: ItemPath, path: ItemPath) -> ItemPath | None:
        """`path` relative to the crate root, or None if it names another crate."""
        if path[0] == "crate":
            return path[1:]
        if path[0] == "super" and len(path) > 1:
            return self.resolve_path(module[:-1], path[1:]) or module[:-1] + path[1:]
        return module + path if module + path[:1] in self.sources else None

    def iter_imports(self, module: ItemPath) -> Iterator[tuple[bool, ItemPath]]:
        """Each item of this crate that `module` imports, with whether it is re-exported."""
        for visibility, tree in USE_STATEMENT.findall(self.sources[module]):
            for path in expand_use_tree(tree):
                if item := self.resolve_path(module, path):
                    yield bool(visibility), item

    def find_defining_module(self, item: ItemPath) -> ItemPath:
        """The module that defines `item`, following re-exports."""
        depth = max(length for length in range(len(item) + 1) if item[:length] in self.sources)
        for _, target in self.iter_imports(item[:depth]):
            if target[-1:] == item[depth : depth + 1] and target != item:
                return self.find_defining_module(target)
        return item[:depth]

    def list_dependencies(self, module: ItemPath) -> set[ItemPath]:
        body = USE_STATEMENT.sub("", self.sources[module])
        items = [
            item
            for is_reexport, item in self.iter_imports(module)
            if not is_reexport or re.search(rf"\b{re.escape(item[-1])}\b", body)
        ]
        for inline_path in re.findall(r"(?<![\w:$])\w+(?:::\w+)+", body):
            if item := self.resolve_path(module, tuple(inline_path.split("::"))):
                items.append(item)
        return {self.find_defining_module(item) for item in items} - {module}


def iter_errors() -> Iterator[str]:
    for source_directory in sorted(Path("crates").glob("*/src")):
        crate = Crate(source_directory)
        graph = {module: crate.list_dependencies(module) for module in crate.sources}
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            cycle = " <- ".join("::".join(module) or "lib" for module in error.args[1])
            yield f"{source_directory} has the import cycle {cycle}"

    for package, forbidden in FORBIDDEN_DEPENDENCIES.items():
        command = ["cargo", "tree", "--edges=normal", "--prefix=none", "--package", package]
        lines = subprocess.check_output(command, text=True).splitlines()
        for dependency in sorted(forbidden & {line.split()[0] for line in lines}):
            yield f"{package} must not depend on {dependency}"


if __name__ == "__main__":
    sys.exit("\n".join(iter_errors()) or None)

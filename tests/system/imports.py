"""Which files of a Rust crate use which others, read from their `use` statements and paths."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Names = tuple[str, ...]

COMMENT_OR_TEXT = re.compile(r'//[^\n]*|r#".*?"#|\'(?:\\.|[^\\\'])\'|"(?:\\.|[^\\"])*"', re.DOTALL)
INLINE_TESTS = re.compile(r"#\[cfg\(test\)\]\s*mod \w+ \{.*", re.DOTALL)
USE = re.compile(r"^\s*(pub(?:\([\w ]+\))? )?use ([^;]+);", re.MULTILINE)
PATH = re.compile(r"(?<![\w:])[a-z_][a-z0-9_]*(?:::\w+)+")


@dataclass
class Module:
    file: Path
    # What it passes on with `pub use`. Passing on is not using.
    exports: dict[str, Names] = field(default_factory=dict)
    used: list[Names] = field(default_factory=list)


def paths_of(tree: str) -> Iterator[tuple[Names, str]]:
    """Each path of a `use` tree, and the name that it gets."""
    prefixes: list[list[str]] = [[]]
    for item, separator in re.findall(r"([^{},]*)([{},]|$)", tree):
        path, _, alias = item.strip().partition(" as ")
        names = prefixes[-1] + [name for name in path.split("::") if name]
        if separator == "{":
            prefixes.append(names)
            continue
        if path:
            names = names[:-1] if names[-1] == "self" else names
            yield tuple(names), alias or names[-1]
        if separator == "}":
            prefixes.pop()


def read_module(file: Path) -> Module:
    module = Module(file)
    code = INLINE_TESTS.sub("", COMMENT_OR_TEXT.sub("", file.read_text()))
    body = USE.sub("", code)
    for visibility, tree in USE.findall(code):
        for path, name in paths_of(tree):
            module.exports[name] = path
            if not visibility or re.search(rf"\b{re.escape(name)}\b", body):
                module.used.append(path)
    module.used += [tuple(path.split("::")) for path in PATH.findall(body)]
    return module


def read_crate(source: Path) -> dict[Names, Module]:
    modules = {}
    for file in sorted(source.rglob("*.rs")):
        names = file.relative_to(source).with_suffix("").parts
        if "tests" not in names:
            is_root = names[-1] == "mod" or names in [("lib",), ("main",)]
            modules[names[:-1] if is_root else names] = read_module(file)
    return modules


def home_of(path: Names, start: Names, modules: dict[Names, Module]) -> Names | None:
    """The module that defines what `path` names in the module `start`. None if it is of another crate."""
    if path[0] not in ("crate", "self", "super") and (*start, path[0]) not in modules:
        return None
    place = start
    for name in path:
        if name == "crate":
            place = ()
        elif name == "super":
            place = place[:-1]
        elif (*place, name) in modules:
            place = (*place, name)
        elif name in modules[place].exports:
            return home_of(modules[place].exports[name], place, modules)
        elif name != "self":
            break
    return place


def circle_in(source: Path) -> list[str]:
    """Files that import each other in a circle, each used by the next; empty if there are none."""
    modules = read_crate(source)
    graph = {
        name: {home for path in module.used if (home := home_of(path, name, modules)) not in (None, name)}
        for name, module in modules.items()
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return [str(modules[name].file.relative_to(source)) for name in error.args[1]]
    return []

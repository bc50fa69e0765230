#!/usr/bin/env python3
"""How often `buildtally diff` raises a false alarm, and how often it names a planted regression first.

Builds a copy of a CMake project again and again with real clang and ninja, quietly and beside busy processes.
"""

import argparse
import contextlib
import itertools
import json
import math
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

# These stand in the project from the start, so that a plant adds only their use.
GROUNDWORK = """
#ifndef PLANTED_GROUNDWORK
#define PLANTED_GROUNDWORK
template <int Tag, int N> struct PlantedBox { PlantedBox<Tag, N - 1> rest; int get() const { return rest.get() + N; } };
template <int Tag> struct PlantedBox<Tag, 0> { int get() const { return Tag; } };
template <class T> T planted_twice(T value) { return value + value; }
#endif
"""
STEPS = "static inline __attribute__((always_inline)) void planted0(volatile int *p) { if (p[1] > p[2]) p[3] = p[4] * 7; }\n" + "".join(
    f"static inline __attribute__((always_inline)) void planted{n}(volatile int *p) {{ planted{n - 1}(p); planted{n - 1}(p + {n}); }}\n"
    for n in range(1, 6))


def declarations(count: int) -> str:
    return "".join(f"struct Planted{i} {{ int a, b; int sum(int c) const {{ return a * c + b; }} }};\n" for i in range(count))


def instantiations(count: int, depth: int = 60) -> str:
    return "inline int planted_use() { return 0" + "".join(f" + PlantedBox<{i}, {depth}>().get()" for i in range(count)) + "; }\n"


def small_instantiations(count: int) -> str:
    """Each is too quick to get a span, so only the file can be named."""
    return instantiations(count, 4)


def inlined_calls(count: int) -> str:
    return "void planted_function(volatile int *p) {" + "".join(f" planted5(p + {i});" for i in range(count)) + " }\n"


def guarded(text: str) -> str:
    return f"#ifndef PLANTED\n#define PLANTED\n{text}#endif\n"


@dataclass
class Change:
    name: str
    appended: dict[Path, str] = field(default_factory=dict)
    prepended: dict[Path, str] = field(default_factory=dict)
    options: list[str] = field(default_factory=list)
    cause: str | None = None  # None for a harmless change.
    word: str = ""  # What the first row must mention.
    undone: str | None = None  # The cause to expect the other way round.


def cpu_seconds(words: list[str], folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@contextlib.contextmanager
def load(is_on: bool):
    """As many busy processes as there are cores; one works in bursts, so that the load keeps changing."""
    steady = "while True: pass"
    bursts = "import random, time\nwhile True:\n end = time.time() + random.random()\n while time.time() < end: pass\n time.sleep(random.random())"
    scripts = [bursts] + [steady] * os.cpu_count() if is_on else []
    burners = [subprocess.Popen([sys.executable, "-c", script]) for script in scripts]
    try:
        yield
    finally:
        for burner in burners:
            burner.kill()
            burner.wait()


class Project:
    def __init__(self, arguments: argparse.Namespace, work: Path):
        self.arguments, self.root = arguments, work / "project"
        shutil.copytree(arguments.source, self.root, ignore=shutil.ignore_patterns(".git"))
        self.header = self.root / arguments.header
        self.lists = self.root / "CMakeLists.txt"
        self.append(self.header, GROUNDWORK)
        if arguments.pch:
            self.append(self.lists, f"\ntarget_precompile_headers({arguments.target} PRIVATE <map> <string> <vector> <sstream> <memory>)\n")
        self.run("buildtally", "watch", "build")
        self.options: list[str] | None = None
        self.configure([])
        self.run("ninja", "-C", "build", arguments.target)
        units = self.ask("units", "-n", "0", "--target", arguments.target)["rows"]
        self.sources = [self.root / unit["name"] for unit in units if "cmake_pch" not in unit["name"]]
        self.append(self.sources[0], STEPS + inlined_calls(1))
        self.dependents = self.ask("show", arguments.header)["dependents"]
        (self.root / ".gitignore").write_text("/build\n")
        self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-qm", "Start")
        self.git("tag", "start")
        self.run("ninja", "-C", "build", "-t", "clean")
        self.seconds = cpu_seconds(["ninja", "-C", "build", arguments.target], self.root)

    def run(self, *words: str) -> str:
        return subprocess.run(words, cwd=self.root, check=True, stdout=subprocess.PIPE, text=True).stdout

    def git(self, *words: str) -> None:
        self.run("git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", *words)

    def ask(self, *words: str) -> dict:
        return json.loads(self.run("buildtally", "--json", *words))

    @staticmethod
    def append(path: Path, text: str) -> None:
        path.write_text((path.read_text() if path.exists() else "") + text)

    def configure(self, options: list[str]) -> None:
        if options != self.options:
            shutil.rmtree(self.root / "build", ignore_errors=True)
            self.run("cmake", "-G", "Ninja", "-B", "build", "--log-level=ERROR", "-Wno-dev", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_BUILD_TYPE=None",
                     "-DCMAKE_CXX_COMPILER=clang++-19", f"-DCMAKE_CXX_FLAGS={self.flags()}", *self.arguments.cmake, *options)
        self.options = options

    def flags(self) -> str:
        return f"-ftime-trace -w {self.arguments.flags}"

    def cost(self, text: str, base: str = "") -> float:
        """The CPU seconds that the text adds to a compile."""
        def least(source: str) -> float:
            (self.root / "build/probe.cpp").write_text(source)
            words = ["clang++-19", "-w", *shlex.split(self.arguments.flags), "-c", "build/probe.cpp", "-o", os.devnull]
            return min(cpu_seconds(words, self.root) for _ in range(3))
        return least(base + text) - least(base)

    def sized(self, make, sample: int, percent: float, units: int, base: str = "") -> str:
        """Enough of `make`'s code to cost `percent` of the build when it stands in so many units."""
        return make(math.ceil(self.seconds * percent / 100 / units / (self.cost(make(sample), base) / sample)))

    def changes(self) -> list[Change]:
        header, first, last = self.header, self.sources[0], self.sources[-1]
        stem, reach = self.arguments.header, self.dependents
        familiar = "".join(f"#include <{name}>\n" for name in ("map", "string", "vector", "sstream", "memory", "algorithm"))
        includers = self.sources[: math.ceil(self.seconds * 0.03 / self.cost("#include <regex>\n", familiar))]
        added = {self.root / "planted.cpp": self.sized(declarations, 2000, 3, 1), self.lists: f"\ntarget_sources({self.arguments.target} PRIVATE planted.cpp)\n"}
        return [
            Change("a comment above the header", prepended={header: "// A comment.\n" * 5}),
            Change("a declaration in the header", {header: guarded("int planted_declared(int);\nconstexpr int planted_limit = 3;\n")}),
            Change("a small inline function in the header", {header: guarded("inline long planted_small(long x) { return planted_twice(x); }\n")}),
            Change("an unused macro in the flags", options=[f"-DCMAKE_CXX_FLAGS={self.flags()} -DPLANTED_UNUSED"]),
            Change("<regex> in the header", {header: "#include <regex>\n"}, cause="include_added", word=stem, undone="include_removed"),
            Change("the header grows by 3%", {header: guarded(self.sized(declarations, 2000, 3, reach))}, cause="header", word=stem),
            Change("the header grows by 10%", {header: guarded(self.sized(declarations, 2000, 10, reach))}, cause="header", word=stem),
            Change("3% of instantiations in the header", {header: guarded(self.sized(instantiations, 20, 3, reach, GROUNDWORK))}, cause="instantiation", word="PlantedBox"),
            Change("3% of small instantiations in the header", {header: guarded(self.sized(small_instantiations, 100, 3, reach, GROUNDWORK))}, cause="instantiation", word=stem),
            Change("3% of instantiations in a source", {last: GROUNDWORK + self.sized(instantiations, 20, 3, 1, GROUNDWORK)}, cause="instantiation", word="PlantedBox"),
            Change("3% of <regex> in sources", {path: "#include <regex>\n" for path in includers}, cause="include_added", word="regex", undone="include_removed"),
            Change("3% in one function", {first: self.sized(inlined_calls, 16, 3, 1, STEPS).replace("planted_function", "planted_slow")}, cause="function", word="planted_slow"),
            Change("a unit of 3%", added, cause="unit_added", word="planted.cpp", undone="unit_removed"),
            Change("other flags", options=[f"-DCMAKE_CXX_FLAGS={self.flags()} {'-fsanitize=address' if '-O2' in self.arguments.flags else '-O2'}"], cause="flags", word="-"),
            Change("another compiler", options=["-DCMAKE_CXX_COMPILER=clang++-14"], cause="compiler", word="14"),
        ]

    def build(self, change: Change, label: str, is_loaded: bool) -> None:
        """Always a whole rebuild, so that every unit has the chance to mislead."""
        self.git("checkout", "-q", "--detach", "start")
        for path, text in change.appended.items():
            self.append(path, text)
        for path, text in change.prepended.items():
            path.write_text(text + path.read_text())
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", change.name)
        self.configure(change.options)
        self.run("ninja", "-C", "build", "-t", "clean")
        with load(is_loaded):
            self.run("ninja", "-C", "build", f"-j{os.cpu_count()}", self.arguments.target)
        self.run("buildtally", "mark", label)


def judge(database: Path, baselines: list[str], states: list[tuple[Change, str]]) -> dict[str, int]:
    score = dict.fromkeys(("harmless", "false alarms", "planted", "right cause first"), 0)

    def diff(old: str, new: str) -> dict:
        return json.loads(subprocess.run(["buildtally", "--db", database, "--json", "diff", old, new], check=True, stdout=subprocess.PIPE).stdout)

    def note(is_right: bool, name: str, old: str, new: str, answer: dict) -> bool:
        if not is_right:
            print(f"wrong: {name}, {old} to {new}: {answer['verdict']} {answer['delta_percent']}% {answer['rows'][:2]}", file=sys.stderr)
        return is_right

    harmless = [("the same commit", *pair) for pair in itertools.combinations(baselines, 2)]
    harmless += [(change.name, old, label) for change, label in states if not change.cause for old in baselines]
    for name, old, new in harmless:
        answer = diff(old, new)
        score["harmless"] += 1
        score["false alarms"] += not note(answer["verdict"] == "unchanged", name, old, new, answer)
    for (change, label), baseline in itertools.product(states, baselines):
        for cause, old, new, verdict in ((change.cause, baseline, label, "regressed"), (change.undone, label, baseline, "improved")):
            if cause:
                answer = diff(old, new)
                first = (answer["rows"] or [{"cause": None}])[0]
                # Which compiler is the slower is not known beforehand.
                is_right = first["cause"] == cause and change.word in first["text"] and (cause == "compiler" or answer["verdict"] == verdict)
                score["planted"] += 1
                score["right cause first"] += note(is_right, change.name, old, new, answer)
    return score


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a CMake project")
    parser.add_argument("--target", required=True, help="the library to build")
    parser.add_argument("--header", required=True, help="a header that most of its units include")
    parser.add_argument("--flags", default="-O0")
    parser.add_argument("--pch", action="store_true", help="give the target a precompiled header")
    parser.add_argument("--cmake", action="append", default=[], help="an option for CMake")
    parser.add_argument("--keep", type=Path, help="write the database of all the builds here")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BUILDTALLY_HOME"] = f"{folder}/home"
        try:
            project = Project(arguments, Path(folder))
            changes = [Change("nothing")] * 2 + project.changes()
            states = [(change, f"{'loaded' if is_loaded else 'quiet'}-{number}") for number, change in enumerate(changes) for is_loaded in (False, True)]
            for change, label in states:
                project.build(change, label, label.startswith("loaded"))
            database = (arguments.keep or Path(folder, "all.db")).resolve()
            project.run("buildtally", "export", "db", "-o", str(database))
            score = judge(database, [label for _, label in states[:4]], states[4:])
            print(json.dumps({"units": len(project.sources), "build seconds": round(project.seconds, 1), **score}))
        finally:
            subprocess.run(["buildtally", "stop"], check=False, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main()

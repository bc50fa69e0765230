#!/usr/bin/env python3
"""How often `buildtally diff` is right about planted changes, and how close it comes to their CPU time.

`record` builds a copy of a CMake project once for each change, with a real compiler and ninja, and keeps the history.
`judge` scores such recordings, and builds nothing.
"""

import argparse
import collections
import contextlib
import itertools
import json
import math
import os
import resource
import shutil
import sqlite3
import statistics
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


# The flags of each compiler, and the one to change to. GCC is traced by the plugin that `run` adds.
COMPILERS = {"clang++-19": ("-ftime-trace -fconstexpr-steps=100000000", "clang++-14"),
             "g++-12": ("-fconstexpr-cache-depth=0 -fconstexpr-ops-limit=1000000000", None)}


def declarations(count: int) -> str:
    return "".join(f"struct Planted{i} {{ int a, b; int sum(int c) const {{ return a * c + b; }} }};\n" for i in range(count))


def instantiations(count: int) -> str:
    """Each chain is long enough to pass the traces' granularity, without which it has no name."""
    return "inline int planted_use() { return 0" + "".join(f" + PlantedBox<{i}, 200>().get()" for i in range(count)) + "; }\n"


def inlined_calls(count: int) -> str:
    return "void planted_function(volatile int *p) {" + "".join(f" planted5(p + {i});" for i in range(count)) + " }\n"


def constexpr_loop(steps: int) -> str:
    return ("constexpr long planted_sum(int n) { return n < 2 ? 1 : planted_sum(n / 2) + planted_sum(n - n / 2); }\n"
            f"static_assert(planted_sum({steps}) > 0, \"\");\n")


def includes(*names: str) -> str:
    return "".join(f"#include <{name}>\n" for name in names)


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
    undone: str | None = None  # The cause to expect the other way round, if it is another.
    sign: int = 1  # 0 where it is not known beforehand.
    base: str = "nothing"  # The change that it is compared with.
    is_whole: bool = True  # Every unit is rebuilt, so that each has the chance to mislead.


def cpu_seconds(words: list[str], folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


class Project:
    def __init__(self, arguments: argparse.Namespace, work: Path):
        self.arguments, self.root = arguments, work / "project"
        shutil.copytree(arguments.source, self.root, ignore=shutil.ignore_patterns(".git"))
        self.header, self.lists = self.root / arguments.header, self.root / "CMakeLists.txt"
        self.compiler = arguments.compiler
        self.flags, self.other_compiler = COMPILERS[self.compiler]
        self.options: list[str] | None = None
        self.builds: list[dict] = []
        self.run("buildtally", "watch", "build")
        self.configure([])
        self.sources = sorted(Path(entry["file"]) for entry in json.loads((self.root / "build/compile_commands.json").read_text())
                              if f"/{arguments.target}.dir/" in entry["command"])
        self.append(self.header, GROUNDWORK)
        self.append(self.sources[0], STEPS + inlined_calls(1))
        (self.root / ".gitignore").write_text("/build\n")
        self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-qm", "Start")
        self.git("tag", "start")

    def run(self, *words: str) -> str:
        return subprocess.run(words, cwd=self.root, check=True, stdout=subprocess.PIPE, text=True).stdout

    def git(self, *words: str) -> None:
        self.run("git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", *words)

    def ask(self, *words: str) -> dict:
        return json.loads(self.run("buildtally", "--json", *words))

    @staticmethod
    def append(path: Path, text: str) -> None:
        with path.open("a") as file:
            file.write(text)

    def configure(self, options: list[str]) -> None:
        if options != self.options:
            shutil.rmtree(self.root / "build", ignore_errors=True)
            self.run("cmake", "-G", "Ninja", "-B", "build", "--log-level=ERROR", "-Wno-dev", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_BUILD_TYPE=Debug",
                     "-DCMAKE_C_COMPILER=clang-19", f"-DCMAKE_CXX_COMPILER={self.compiler}", f"-DCMAKE_CXX_FLAGS=-w {self.flags}", *self.arguments.cmake, *options)
        self.options = options

    def cost(self, text: str, base: str = "") -> float:
        """The CPU seconds that the text adds to a compile."""
        def least(source: str) -> float:
            (self.root / "build/probe.cpp").write_text(source)
            return min(cpu_seconds([self.compiler, *self.flags.replace("-ftime-trace", "").split(), "-w", "-g", "-c", "build/probe.cpp", "-o", os.devnull], self.root) for _ in range(2))
        return least(base + text) - least(base)

    def sizer(self, make, sample: int, base: str = ""):
        """A function for enough of `make`'s code to cost some percent of the build when it stands in so many units."""
        each = self.cost(make(sample), base) / sample
        seconds = sum(self.builds[0]["cpu_us"].values()) / 1e6
        return lambda percent, units=1: make(math.ceil(seconds * percent / 100 / units / each))

    def changes(self) -> list[Change]:
        header, first, last = self.header, self.sources[0], self.sources[-1]
        stem, target = self.arguments.header, self.arguments.target
        reach = self.ask("show", stem)["dependents"]
        structs, boxes = self.sizer(declarations, 2000), self.sizer(instantiations, 20, GROUNDWORK)
        calls, loop = self.sizer(inlined_calls, 100, STEPS), self.sizer(constexpr_loop, 50000)

        def cmake(command: str, words: str) -> dict[Path, str]:
            return {self.lists: f"\n{command}({target} {words})\n"}

        def local(name: str, appended: dict[Path, str], **rest) -> Change:
            return Change(name, appended, is_whole=False, **rest)

        pch = cmake("target_precompile_headers", "PRIVATE <cstddef> <string>")
        full_pch = cmake("target_precompile_headers", "PRIVATE <cstddef> <string> <algorithm> <map> <vector> <sstream> <iostream> <memory>")
        ccache = cmake("set_target_properties", "PROPERTIES CXX_COMPILER_LAUNCHER ccache")
        return [
            local("a comment in sources", {path: "// A comment.\n" for path in self.sources[:3]}),
            local("<regex> in sources", {path: includes("regex") for path in self.sources[:3]}, cause="include_added", word="regex", undone="include_removed"),
            local("instantiations in a source", {last: GROUNDWORK + boxes(4)}, cause="instantiation", word="PlantedBox"),
            local("one function", {first: calls(4).replace("planted_function", "planted_slow")}, cause="function", word="planted_slow"),
            local("a constexpr loop", {last: loop(2)}, cause="source", word=last.name),
            local("the loop three times as long", {last: loop(6)}, cause="source", word=last.name, base="a constexpr loop"),
            local("a unit", {self.root / "planted.cpp": structs(4), **cmake("target_sources", "PRIVATE ${CMAKE_SOURCE_DIR}/planted.cpp")}, cause="unit_added", word="planted.cpp", undone="unit_removed"),
            Change("a comment above the header", prepended={header: "// A comment.\n" * 5}),
            Change("a small inline function in the header", {header: guarded("inline long planted_small(long x) { return planted_twice(x); }\n")}),
            Change("an unused macro in the flags", cmake("target_compile_definitions", "PRIVATE PLANTED_UNUSED")),
            Change("<regex> in the header", {header: includes("regex")}, cause="include_added", word="regex", undone="include_removed"),
            Change("the header grows by 3%", {header: guarded(structs(3, reach))}, cause="header", word=stem),
            Change("the header grows by 25%", {header: guarded(structs(25, reach))}, cause="header", word=stem),
            Change("instantiations in the header", {header: guarded(boxes(15, reach))}, cause="instantiation", word="PlantedBox"),
            Change("a precompiled header", full_pch, cause="pch_added", undone="pch_removed", sign=-1),
            Change("a comment under it", full_pch, {header: "// A comment.\n"}, base="a precompiled header"),
            Change("headers leave it", pch, cause="pch_changed", base="a precompiled header"),
            Change("unity", cmake("set_target_properties", "PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 5"), cause="unity_added", undone="unity_removed", sign=-1),
            Change("ccache", ccache),
            Change("hits of ccache", ccache),
            Change("Release", options=["-DCMAKE_BUILD_TYPE=Release"], cause="flags", word="-O", sign=0),
        ] + [Change("another compiler", options=[f"-DCMAKE_CXX_COMPILER={other}"], cause="compiler", word=other, sign=0)
             for other in [self.other_compiler] if other]

    def compile(self, jobs: int) -> None:
        """Sources that clash in a unity build are taken out of it."""
        while True:
            self.git("add", "-A")
            self.git("commit", "-q", "--allow-empty", "-m", "Change")
            made = subprocess.run(["buildtally", "run", "--", "ninja", "-C", "build", "-k0", f"-j{jobs}", self.arguments.target],
                                  cwd=self.root, check=False, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
            if not made.returncode:
                return
            blamed = [line for line in made.stdout.splitlines() if "error:" in line or "included from" in line]
            clashing = [str(path) for path in self.sources if any(f"{path}:" in line for line in blamed)]
            if "Unity" not in made.stdout or not clashing:
                sys.exit(made.stdout)
            self.append(self.lists, f"set_source_files_properties({' '.join(clashing)} TARGET_DIRECTORY {self.arguments.target} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)\n")

    def build(self, change: Change) -> None:
        """Builds run by turns with one job for each core, and with four, which loads the machine."""
        self.git("checkout", "-q", "--detach", "start")
        for path, text in change.appended.items():
            self.append(path, text)
        for path, text in change.prepended.items():
            path.write_bytes(text.encode() + path.read_bytes())
        self.configure(change.options)
        if change.is_whole:
            self.run("ninja", "-C", "build", "-t", "clean")
        self.compile(os.cpu_count() * (4 if (len(self.builds) + self.arguments.phase) % 2 else 1))
        label = f"state-{len(self.builds)}"
        self.run("buildtally", "mark", label)
        units = self.ask("units", "-n", "0")["rows"]
        cpu_us = {unit["name"]: unit["cpu_us"] or 0 for unit in units}
        edited = [os.path.relpath(path, self.root) for path in change.appended]
        self.builds.append({"label": label, "cpu_us": cpu_us, "edited": None if change.is_whole else edited,
                            "load": round(sum(unit["total_us"] for unit in units) / max(sum(cpu_us.values()), 1), 2),
                            **{key: getattr(change, key) for key in ("name", "cause", "word", "undone", "sign", "base")}})
        print(f"{change.name}: {sum(cpu_us.values()) / 1e6:.1f} s of CPU, load {self.builds[-1]['load']}", file=sys.stderr)


def record(arguments: argparse.Namespace, work: Path) -> None:
    os.environ["CCACHE_DIR"] = str(work / "ccache")
    project = Project(arguments, work)
    for _ in range(4):
        project.build(Change("nothing"))
    for change in project.changes():
        project.build(change)
    project.run("buildtally", "export", "db", "-o", str(arguments.output.resolve()))
    arguments.output.with_suffix(".json").write_text(json.dumps(project.builds))


# What is taken out of a recording, to judge it as if it had been built without `run`, or without traces.
DROP_CPU = "UPDATE _compile SET cpu_us = -1;"
DROP_TRACES = ("UPDATE _compile SET traces = 0, frontend_us = 0, backend_us = 0, headers_us = 0, templates_us = 0, machine_us = 0;"
               "UPDATE _spans SET header = x'', pass = x'', function = x'', template = x'', other = x'';")
INPUTS = {"traces and CPU time": "", "traces only": DROP_CPU, "CPU time only": DROP_TRACES, "neither": DROP_CPU + DROP_TRACES}


def measured_percent(old: dict, new: dict) -> float:
    """The change in the CPU time of the units that the edit reaches, as a share of the old build's."""
    edited = (old["edited"] or []) + (new["edited"] or [])
    old_us, new_us = (sum(us for name, us in build["cpu_us"].items() if not edited or name in edited) for build in (old, new))
    return 100 * (new_us - old_us) / sum(old["cpu_us"].values())


def comparisons(builds: list[dict]):
    """Each build against those of its base, both ways: the change, old, new, the cause and the sign to expect."""
    for base, build in itertools.combinations(builds, 2):
        if base["name"] == build["base"]:
            yield build, base, build, build["cause"], build["sign"]
            yield build, build, base, build["undone"] or build["cause"], -build["sign"]


def score(database: Path, builds: list[dict], arguments: argparse.Namespace) -> dict:
    counts, errors, harmless = collections.Counter(), [], []
    for change, old, new, cause, sign in comparisons(builds):
        words = ["buildtally", "--db", database, "--json", "diff", old["label"], new["label"], *arguments.diff]
        answer = json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)
        said = {"regressed": 1, "unchanged": 0, "unknown": 0, "improved": -1}[answer["verdict"]]
        first = (answer["rows"] or [{"cause": None, "text": ""}])[0]
        measured = measured_percent(old, new)
        if cause:
            # Builds of one commit differ by up to 10% in CPU time, so a smaller change has no known sign.
            sign = sign or (abs(measured) > 10) * math.copysign(1, measured)
            faults = {"wrong sign": said * sign < 0,
                      "not first": first["cause"] != cause or change["word"] not in first["text"] or bool(sign and said != sign)}
            faults["not first"] |= answer["verdict"] == "unknown"
            errors.append(abs(answer["delta_percent"] / measured - 1))
        else:
            faults = {"false alarms": answer["verdict"] != "unchanged"}
            harmless.append(abs(answer["delta_percent"]))
        counts.update({"planted" if cause else "harmless": 1, **faults})
        if arguments.verbose or any(faults.values()):
            print(f"{'wrong' if any(faults.values()) else 'right'}: {change['name']}, {old['label']} to {new['label']}: "
                  f"{answer['delta_percent']:+.1f}%, CPU time {measured:+.1f}%; {first['text']}", file=sys.stderr)
    return {**{key: int(count) for key, count in counts.items()}, "median size error": f"{statistics.median(errors):.1%}",
            "largest harmless change": f"{max(harmless):.2f}%"}


def judge(arguments: argparse.Namespace, work: Path) -> None:
    for database in arguments.databases:
        builds = json.loads(database.with_suffix(".json").read_text())
        loads = sorted(build["load"] for build in builds)
        print(f"{database.stem}: {len(builds[0]['cpu_us'])} units, {sum(builds[0]['cpu_us'].values()) / 1e6:.1f} s, "
              f"wall time over CPU time {loads[0]} to {loads[-1]}, median {statistics.median(loads):.2f}", flush=True)
        for name in arguments.inputs or INPUTS:
            copy = Path(shutil.copy(database, work / f"{database.stem} {name}.db"))
            with contextlib.closing(sqlite3.connect(copy)) as connection:
                connection.executescript(INPUTS[name])
            print(f"  {name}: {json.dumps(score(copy, builds, arguments))}", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    recorder = commands.add_parser("record")
    recorder.set_defaults(action=record)
    recorder.add_argument("source", type=Path, help="a CMake project")
    recorder.add_argument("output", type=Path, help="the database to write; a .json file beside it lists the changes")
    recorder.add_argument("--target", required=True, help="the library to build")
    recorder.add_argument("--header", required=True, help="a header that most of its units include")
    recorder.add_argument("--compiler", choices=COMPILERS, default="clang++-19")
    recorder.add_argument("--cmake", action="append", default=[], help="an option for CMake")
    recorder.add_argument("--phase", type=int, default=0, help="1 loads the builds that 0 does not")
    scorer = commands.add_parser("judge")
    scorer.set_defaults(action=judge)
    scorer.add_argument("databases", type=Path, nargs="+")
    scorer.add_argument("--inputs", action="append", choices=INPUTS, help="what to keep of the recordings; by default each in turn")
    scorer.add_argument("--diff", action="append", default=[], help="an option for `buildtally diff`")
    scorer.add_argument("--verbose", action="store_true", help="show every comparison")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BUILDTALLY_HOME"] = f"{folder}/home"
        try:
            arguments.action(arguments, Path(folder))
        finally:
            subprocess.run(["buildtally", "stop"], check=False, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Whether the GCC plugin changes any object, what it costs, and how near its header times are to the truth.

Each DIRECTORY is a configured build that holds compile_commands.json, or else a Makefile that prints its commands.
Nothing is written there. The exit status is 1 if the plugin changed or broke a compile.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx")
OPTIONS_THAT_NAME_OUTPUT = ("-o", "-MF", "-MT", "-MQ")
# Against a quicker header, the noise in starting the compiler is too large.
LEAST_HEADER_US = 10_000
HEADER_ROUNDS = 3


@dataclass
class Unit:
    directory: Path
    source: str
    flags: list[str]


@dataclass
class Result:
    status: int
    messages: bytes
    cpu_us: int


@dataclass
class Sighting:
    unit: Unit
    unit_us: int
    header_us: int


def read_commands(directory: Path) -> list[tuple[Path, str]]:
    database = directory / "compile_commands.json"
    if database.exists():
        return [(Path(entry["directory"]), entry["command"]) for entry in json.loads(database.read_text())]
    printed = subprocess.run(["make", "-nB", "V=1"], cwd=directory, capture_output=True, text=True).stdout
    return [(directory, line) for line in printed.splitlines() if " -c " in line]


def read_units(directory: Path) -> list[Unit]:
    """One for each source, though a build may compile it twice."""
    units = {}
    for place, command in read_commands(directory):
        words = shlex.split(command)[1:]
        words = [word for before, word in zip([""] + words, words)
                 if before not in OPTIONS_THAT_NAME_OUTPUT and word not in (*OPTIONS_THAT_NAME_OUTPUT, "-c", "-MD", "-MMD")]
        sources = [word for word in words if word.endswith(SOURCE_SUFFIXES)]
        if len(sources) == 1:
            units.setdefault(sources[0], Unit(place, sources[0], [word for word in words if word != sources[0]]))
    return list(units.values())


def start(compiler: str, unit: Unit, *words: str, core: int | None = None) -> subprocess.Popen:
    pinning = [] if core is None else ["taskset", "-c", str(core)]
    return subprocess.Popen([*pinning, compiler, *unit.flags, *words], cwd=unit.directory, stderr=subprocess.PIPE)


def finish(child: subprocess.Popen) -> Result:
    messages = child.stderr.read()
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    return Result(status, messages, round((usage.ru_utime + usage.ru_stime) * 1e6))


def headers_of(trace: Path) -> list[dict]:
    return [event for event in json.loads(trace.read_bytes())["traceEvents"] if event["name"] == "Source"]


def first_header(trace: Path) -> dict | None:
    """Only the first header of a unit does all its own work; a later one finds some of it done."""
    spans = [span for span in headers_of(trace) if span["ts"] < 1000 and span["dur"] >= LEAST_HEADER_US]
    return spans[-1] if spans else None


def time_header(compiler: str, unit: Unit, header: str, plugin: str, scratch: Path) -> tuple[int, int]:
    """Its time in the unit's trace, and alone. The compiles share a core, and so meet the same load."""
    core = min(os.sched_getaffinity(0))
    output = str(scratch / "unit.o")
    children = [start(compiler, unit, "-w", f"-fplugin={plugin}", "-c", unit.source, "-o", output, core=core)]
    for name, text in (("alone", f'#include "{unit.directory / header}"\n'), ("empty", "")):
        source = scratch / f"{name}{Path(unit.source).suffix}"
        source.write_text(text)
        children.append(start(compiler, unit, "-w", "-fsyntax-only", str(source), core=core))
    _, alone, empty = map(finish, children)
    traced_us = max(span["dur"] for span in headers_of(scratch / "unit.json") if span["args"]["detail"] == header)
    return traced_us, alone.cpu_us - empty.cpu_us


def report_headers(options: argparse.Namespace, firsts: dict[str, list[Sighting]], plugin: str, scratch: Path) -> None:
    for header in sorted(firsts, key=lambda name: -sum(each.header_us for each in firsts[name]))[:options.headers]:
        unit = min(firsts[header], key=lambda each: each.unit_us).unit
        rounds = [time_header(options.compiler, unit, header, plugin, scratch) for _ in range(HEADER_ROUNDS)]
        traced_us, alone_us = sorted(rounds, key=lambda pair: pair[0] / pair[1])[HEADER_ROUNDS // 2]
        print(f"  {Path(header).name}: {traced_us / 1000:.0f} ms in {Path(unit.source).name}, "
              f"{alone_us / 1000:.0f} ms alone, {100 * (traced_us / alone_us - 1):+.1f}%")


def measure(directory: Path, options: argparse.Namespace, plugin: str, scratch: Path) -> bool:
    units = read_units(directory)
    units = units[::-(-len(units) // options.units)] if options.units else units
    output, trace = scratch / "unit.o", scratch / "unit.json"
    same, faults, times_us, firsts = 0, 0, [], defaultdict(list)
    deadline = time.monotonic() + 60 * options.minutes
    for number, unit in enumerate(units):
        if time.monotonic() > deadline:
            print(f"  out of time after {number} of {len(units)} units")
            units = units[:number]
            break
        results, objects = {}, {}
        trace.unlink(missing_ok=True)
        # Whichever goes second finds the files in memory, so they take turns.
        for is_traced in (number % 2 == 0, number % 2 != 0):
            output.unlink(missing_ok=True)
            loading = [f"-fplugin={plugin}"] if is_traced else []
            results[is_traced] = finish(start(options.compiler, unit, *loading, "-c", unit.source, "-o", str(output)))
            objects[is_traced] = output.read_bytes() if output.exists() else None
        plain, traced = results[False], results[True]
        if ((plain.status, plain.messages, objects[False]) != (traced.status, traced.messages, objects[True]) or
                trace.exists() != (plain.status == 0)):
            faults += 1
            print(f"  changed by the plugin: {unit.source}")
        elif plain.status == 0:
            same += 1
            times_us.append((plain.cpu_us, traced.cpu_us))
            if header := first_header(trace):
                firsts[header["args"]["detail"]].append(Sighting(unit, plain.cpu_us, header["dur"]))
    print(f"{directory}: {same} the same, {faults} changed, {len(units) - same - faults} fail either way")
    if len(times_us) > 1:
        plain_us, traced_us = map(sum, zip(*times_us))
        error_us = statistics.stdev(b - a for a, b in times_us) * len(times_us) ** 0.5
        print(f"  CPU {plain_us / 1e6:.1f} s, with the plugin {100 * (traced_us / plain_us - 1):+.1f}% "
              f"(standard error {100 * error_us / plain_us:.1f})")
    report_headers(options, firsts, plugin, scratch)
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", metavar="DIRECTORY", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--compiler", default="gcc", help="the driver to use in place of the build's own")
    parser.add_argument("--units", type=int, default=0, help="at most this many of each build, evenly spread")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="start no unit of a build after this long")
    parser.add_argument("--headers", type=int, default=4, help="how many of each build's top headers to check")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    plugin = subprocess.check_output(["buildtally", "gcc-plugin", options.compiler], text=True).strip()
    with tempfile.TemporaryDirectory() as scratch:
        return 0 if all([measure(each, options, plugin, Path(scratch)) for each in options.directories]) else 1


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Builds four of Debian's source packages, unedited, with and without `buildtally run`.

It holds the recorded steps against the compiler calls that strace sees, compares the files of both builds, and
with --rounds measures what `run` adds to the CPU time of a build that has the tracing flag.

    apt-get source lz4 libyaml tinyxml2 muparser
    tests/bench/run_packages.py [--units] [--rounds N] [--only PACKAGE] DIRECTORY_OF_THOSE

It needs buildtally on PATH, strace, autoconf, automake, libtool, meson, cmake, ninja, gcc, and clang 14 and 19.
"""

import argparse
import hashlib
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, namedtuple
from pathlib import Path

Package = namedtuple("Package", "name system cc cxx prepare configure build directory")
PACKAGES = [
    Package("lz4", "make", "clang-19", "clang++-19", "", "", "make -j2 lz4 CFLAGS='-O1 -g'", "."),
    Package("libyaml", "autotools", "gcc", "g++", "autoreconf -fi", "./configure", "make -j2", "."),
    Package("tinyxml2", "Meson", "clang-14", "clang++-14", "", "meson setup out", "ninja -j2 -C out", "out"),
    Package("muparser", "CMake", "clang-19", "clang++-19", "",
            "cmake -B out -DENABLE_OPENMP=OFF -DCMAKE_BUILD_TYPE=Debug", "cmake --build out -j2", "out"),
]
COMPILER = re.compile(r"(.*-)?(gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(-[\d.]+)?")
NO_STEP = re.compile(r"-cc1.*|-E|-MM?|--version|-dump.*|--?print-.*")
SOURCE = re.compile(r".*\.(c|cc|cpp)")


class Trial:
    """Builds of one package, each from a fresh copy at the same path, so that their files can be compared."""

    def __init__(self, package, sources, scratch):
        self.package = package
        self.scratch = scratch / package.name
        self.tree = self.scratch / "tree"
        self.steps = self.scratch / "steps"
        self.original = self.scratch / "original"
        shutil.copytree(next(path for path in sources.glob(package.name + "-*") if path.is_dir()), self.original,
                        symlinks=True)
        self.shell(package.prepare, self.original)

    def shell(self, command, directory=None, flag=""):
        """Returns the CPU seconds of the command and of all that it waited for."""
        variables = dict(os.environ, CC=f"{self.package.cc} {flag}".strip(), CXX=f"{self.package.cxx} {flag}".strip())
        with tempfile.TemporaryFile("w+") as log:
            child = subprocess.Popen(command, shell=True, cwd=directory or self.tree, env=variables, stdout=log,
                                     stderr=log)
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                log.seek(0)
                sys.exit(f"{log.read()}\n'{command}' failed")
        return usage.ru_utime + usage.ru_stime

    def build(self, prefix="", flag=""):
        for directory in self.tree, self.steps:
            shutil.rmtree(directory, ignore_errors=True)
        self.steps.mkdir()
        shutil.copytree(self.original, self.tree, symlinks=True)
        self.shell(self.package.configure, flag=flag)
        return self.shell(f"{prefix} {self.package.build}", flag=flag)

    def run_prefix(self, keeps_records):
        keep = f"BUILDTALLY_STEPS={self.steps}" if keeps_records else ""
        return f"buildtally -C {self.package.directory} run -- env -u CC_PRINT_PROC_STAT {keep}"

    def files(self):
        """Each path, with a hash for what a compiler or linker made."""
        def digest(path):
            contents = path.read_bytes() if path.is_file() else b""
            return hashlib.sha256(contents).digest() if contents.startswith(b"\x7fELF") else None
        return {path: digest(path) for path in self.tree.rglob("*")}


def calls_in(log):
    """The arguments of each call that compiles or links, from the output of strace -xx."""
    for line in log.read_text().splitlines():
        found = re.search(r'execve\("[^"]*", \[(.*?)\]', line)
        words = [os.fsdecode(bytes.fromhex(word.replace("\\x", "")))
                 for word in re.findall(r'"([^"]*)"', found[1])] if found else []
        if words and COMPILER.fullmatch(os.path.basename(words[0])) and not any(map(NO_STEP.fullmatch, words)):
            if any(not word.startswith("-") for word in words[1:]):
                yield tuple(words)


def sources_of(words):
    return [os.path.basename(word) for word in words if SOURCE.fullmatch(word)]


def differences(seen, recorded):
    return [f"not recorded: {item}" for item in (seen - recorded).elements()] + \
           [f"not seen by strace: {item}" for item in (recorded - seen).elements()]


def check_records(trial, calls):
    records = [json.loads(path.read_text()) for path in trial.steps.glob("*.step")]
    compiles = [record for record in records if sources_of(record["arguments"])]
    problems = differences(Counter(calls), Counter(tuple(record["arguments"]) for record in records))
    problems += [f"no trace or no depfile: {record}" for record in compiles
                 if not record["status"] and not (record["traces"] and record["depfile"])]
    return f"{len(records)} records, {len(compiles)} of them compiles", problems


def check_units(trial, calls):
    answer = subprocess.check_output(["buildtally", "-C", trial.package.directory, "--json", "units", "-n", "9999"],
                                     cwd=trial.tree)
    names = [os.path.basename(row["name"].split(" (")[0]) for row in json.loads(answer)["rows"]]
    seen = Counter(source for call in calls for source in sources_of(call))
    return f"{len(names)} units", differences(seen, Counter(names))


def check(trial, against_units):
    trial.build()
    plain = trial.files()
    log = trial.scratch / "strace"
    trial.build(f"{trial.run_prefix(not against_units)} strace -f -z -qq -xx -s 65536 -e trace=execve -o {log}")
    calls = list(calls_in(log))
    summary, problems = (check_units if against_units else check_records)(trial, calls)
    recorded = trial.files()
    problems += [f"differs: {path}" for path in plain.keys() | recorded.keys()
                 if plain.get(path, 0) != recorded.get(path, 0)]
    print(f"{trial.package.name} ({trial.package.system}, {trial.package.cc}): {len(calls)} calls, {summary}, "
          f"{sum(map(bool, plain.values()))} objects and programs compared, {len(problems)} problems")
    for problem in problems:
        print("  " + problem)
    return not problems


def measure(trial, rounds, plugin):
    flag = "-fplugin=" + plugin if trial.package.cc == "gcc" else "-ftime-trace"
    pairs = [(trial.build(flag=flag), trial.build(trial.run_prefix(True))) for _ in range(rounds)]
    percents = sorted(100 * (run / flagged - 1) for flagged, run in pairs)
    print(f"  CPU with the flag {statistics.median(pair[0] for pair in pairs):.2f} s; run adds "
          f"{statistics.median(percents):+.1f}% (median; {percents[0]:+.1f}% to {percents[-1]:+.1f}%)")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", type=Path)
    parser.add_argument("--units", action="store_true", help="check `buildtally units` instead of the records")
    parser.add_argument("--rounds", type=int, default=0, help="pairs of builds to time")
    parser.add_argument("--only", choices=[package.name for package in PACKAGES])
    options = parser.parse_args()
    os.nice(19)
    sys.stdout.reconfigure(line_buffering=True)
    ok = True
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BUILDTALLY_HOME"] = scratch + "/home"
        # Built now, or strace would see its compiles too.
        plugin = subprocess.check_output(["buildtally", "gcc-plugin", "gcc"], text=True).strip()
        try:
            for package in PACKAGES:
                if options.only in (None, package.name):
                    trial = Trial(package, options.sources.resolve(), Path(scratch))
                    ok &= check(trial, options.units)
                    if options.rounds:
                        measure(trial, options.rounds, plugin)
        finally:
            subprocess.run(["buildtally", "stop"], capture_output=True, check=False)
    return 0 if ok else 1


if __name__ == "__main__":
    sys.exit(main())

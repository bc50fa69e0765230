"""Times `report` on a few units that each depend on very many headers. Run it by itself, or call measure()."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

UNITS = 8
GROUPS = 200
HEADERS_IN_GROUP = 99
DEPENDENCIES = GROUPS * (HEADERS_IN_GROUP + 1)
TARGET_SECONDS = 1


def write_project(root: Path) -> None:
    """Each header also includes the one before it in its group, so that there are two ways to most."""
    for group in range(GROUPS):
        folder = root / "include" / f"group{group}"
        folder.mkdir(parents=True)
        for number in range(HEADERS_IN_GROUP):
            before = f'#include "part{group}_{number - 1}.h"\n' if number else ""
            (folder / f"part{group}_{number}.h").write_text(f"#pragma once\n{before}struct Part_{group}_{number} {{ int value; }};\n")
        (folder / f"all{group}.h").write_text("#pragma once\n" + "".join(f'#include "part{group}_{number}.h"\n' for number in range(HEADERS_IN_GROUP)))
    includes = "".join(f"#include <group{group}/all{group}.h>\n" for group in range(GROUPS))
    for unit in range(UNITS):
        (root / f"unit{unit}.cpp").write_text(f"{includes}int unit{unit}() {{ return Part_0_0().value; }}\n")
    (root / "build").mkdir()
    (root / "build" / "build.ninja").write_text(
        "rule cxx\n  command = clang++-19 -ftime-trace -ftime-trace-granularity=0 -I../include -MD -MF $out.d -c $in -o $out\n"
        "  depfile = $out.d\n  deps = gcc\n" + "".join(f"build unit{unit}.o: cxx ../unit{unit}.cpp\n" for unit in range(UNITS)))


def measure(work: Path) -> tuple[str, float, float]:
    """What was timed, the median of its seconds, and the target. `work` is a directory for the project and a daemon's home."""
    root = work / "wide"
    if not root.exists():
        write_project(root)
    subprocess.run(["ninja", "-C", root / "build"], check=True, stdout=subprocess.DEVNULL)

    def seconds(*words) -> float:
        start = time.perf_counter()
        subprocess.run(["buildtally", "-C", root / "build", *words], check=True, capture_output=True,
                       env=os.environ | {"BUILDTALLY_HOME": str(work / "wide-home")})
        return time.perf_counter() - start

    try:
        seconds("log")
        median = statistics.median(seconds("report", "-o", work / "wide.html") for _ in range(3))
    finally:
        seconds("stop")
    return f"`report` on {UNITS} units with {DEPENDENCIES:,} dependencies each", median, TARGET_SECONDS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="buildtally-bench-") as directory:
        print("{}: {:.2f} s, against a target of {} s".format(*measure(Path(directory).resolve())))

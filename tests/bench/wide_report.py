"""Times `report` on a few units that each depend on very many headers."""

import shutil
from pathlib import Path

from harness import Tool, report_questions, timed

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


def time_wide_report(work: Path) -> None:
    tool = Tool(work, work / "wide" / "build")
    tool.forget()
    write_project(tool.build.parent)
    timed(["ninja", "-C", tool.build])
    tool.wait_until_idle()
    report_questions(tool, f"`report` on {UNITS} units with {DEPENDENCIES:,} dependencies each", ["report -o OUTPUT"], TARGET_SECONDS)
    tool.forget()
    shutil.rmtree(tool.build.parent)

"""Times the commands that run compilers, on a real CMake project: `run`, `try` and `fix`, with clang and with GCC."""

import os
import shlex
import shutil
import statistics
from pathlib import Path

from harness import Tool, report, report_questions, time_text, timed

PAIRS = 3


def build_cpu_seconds(tool: Tool, prefix: list[str]) -> float:
    timed(["ninja", "-C", tool.build, "-t", "clean"])
    before = os.times()
    timed([*prefix, "ninja", "-C", tool.build])
    return sum(os.times()[2:4]) - sum(before[2:4])


def time_run(tool: Tool, name: str) -> None:
    """The builds take turns. The plain one has no traces, so this is the whole cost of measuring."""
    plain, recorded = zip(*((build_cpu_seconds(tool, []), build_cpu_seconds(tool, ["buildtally", "run", "--"])) for _ in range(PAIRS)))
    ratio = statistics.median(after / before for before, after in zip(plain, recorded))
    report(f"`run` with {name}, tracing included", f"{ratio - 1:+.1%} of {time_text(statistics.median(plain))} of CPU time")


def time_edits(tool: Tool, name: str) -> None:
    line = tool.ask("includes -n 1")["rows"][0]
    report(f"`try` of the top line with {name}", f"{time_text(tool.seconds('try ' + shlex.quote(line['name'])))}; units that read it: {line['dependents']}")
    timed(["ninja", "-C", tool.build, "-t", "clean"])
    build_seconds = timed(["ninja", "-C", tool.build])[0]
    seconds = tool.seconds("fix -o OUTPUT")
    report(f"`fix` with {name}", f"{time_text(seconds)}, or {seconds / build_seconds:.1f} clean builds")


def time_features(work: Path, project: Path, options: list[str]) -> None:
    for name, c, cxx in (("clang 19", "clang-19", "clang++-19"), ("GCC 12", "gcc-12", "g++-12")):
        source = Path(shutil.copytree(project, work / "features"))
        tool = Tool(work, source / "bench-build")
        tool.forget()
        timed(["cmake", "-S", source, "-B", tool.build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Debug", f"-DCMAKE_C_COMPILER={c}",
               f"-DCMAKE_CXX_COMPILER={cxx}", *options])
        if c.startswith("gcc"):
            report("building the GCC plugin", time_text(timed(["buildtally", "gcc-plugin", cxx])[0]))
        time_run(tool, name)
        report_questions(tool, f"`run` with {name} and nothing to build", [f"run -- ninja -C {shlex.quote(str(tool.build))}"], None)
        report_questions(tool, f"`check` against a budget with {name}", ["check --update", "check", "check --format sarif"], None)
        time_edits(tool, name)
        tool.forget()
        shutil.rmtree(source)

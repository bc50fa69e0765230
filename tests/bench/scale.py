"""What must not grow faster than the build: the first scan, the first advice, one trace and a one-file build."""

import contextlib
import os
import re
import shlex
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from corpus import Corpus, find_traces
from harness import Tool, race, report, size_text, time_text

TRACES, TRACES_PER_SECOND, BUILDS, COMPILE_SECONDS = 60, 10, 9, 1
LINEAR_FACTOR = 12  # For ten times the units, with room for the caches of the processor.


@contextlib.contextmanager
def running_ninja(corpus: Corpus):
    """A process that the daemon takes for the build tool."""
    program = corpus.root.parent / "ninja"
    shutil.copy(shutil.which("cat"), program)
    with subprocess.Popen([program], cwd=corpus.build, stdin=subprocess.PIPE):
        yield


def written_bytes(tool: Tool) -> int:
    return int(re.search(r"wchar: (\d+)", tool.process_file("io"))[1])


def cpu_for_one_trace(tool: Tool, corpus: Corpus) -> float:
    """While nobody asks, and with the commits that the traces share."""
    units = corpus.units[:: len(corpus.units) // TRACES][:TRACES]
    tool.wait_until_idle()
    clock, began_ns = tool.cpu_clock(), time.time_ns()
    before = time.clock_gettime(clock)
    for unit in units:
        corpus.compile(unit, time.time_ns())
        time.sleep(1 / TRACES_PER_SECOND)
    seconds = time.clock_gettime(clock) - before
    corpus.log(units, began_ns, (time.time_ns() - began_ns) // 10**6)
    return seconds / len(units)


def time_traces(tool: Tool, corpus: Corpus) -> None:
    with running_ninja(corpus):
        seen = cpu_for_one_trace(tool, corpus)
    unseen = cpu_for_one_trace(tool, corpus)
    report(f"the daemon's CPU time for one trace, of {TRACES_PER_SECOND} a second, at {len(corpus.units):,} units",
           f"{time_text(seen)}; {time_text(unseen)} with no ninja in sight", "2 ms", max(seen, unseen) <= 0.002)


def time_one_file_builds(tool: Tool, corpus: Corpus) -> None:
    delays, sizes, costs = [], [], []
    for number in range(BUILDS):
        unit = corpus.units[number * 7919 % len(corpus.units)]
        corpus.edit_source_of(unit)
        tool.wait_until_idle()
        began_ns = time.time_ns()
        time.sleep(COMPILE_SECONDS)
        before, cpu_before, start = written_bytes(tool), tool.cpu_seconds(), time.perf_counter()
        corpus.recompile([unit], began_ns)
        tool.seconds("headers")
        delays.append(time.perf_counter() - start)
        tool.wait_until_idle()
        sizes.append(written_bytes(tool) - before)
        costs.append(tool.cpu_seconds() - cpu_before)
    delay, size = statistics.median(delays), statistics.median(sizes)
    report(f"a one-file build at {len(corpus.units):,} units, to an answer that has it",
           f"{time_text(delay)}, {size_text(size)} written; {time_text(statistics.median(costs))} of CPU time with finding its commit",
           "50 ms, 1 MB", delay <= 0.05 and size <= 10**6)


def first_times(tool: Tool) -> dict[str, float]:
    times = {"the first scan": race(tool, None, 3)["ours"][0]}
    header = shlex.quote(tool.ask("headers -n 1")["rows"][0]["name"])
    for name, question in (("show", f"show {header}"), ("includes", "includes"), ("advise", "advise"), ("impact", "impact")):
        times[f"the first `{name}`"] = tool.seconds(question)
    return times


def time_scale(build: Path, sources: Path | None, work: Path, units: int) -> None:
    """On copies of `build` that make about `units` units, and a tenth of that."""
    results = []
    for wanted in (units // 10, units):
        corpus = Corpus(build, sources, work / "scale", -(-wanted // len(find_traces(build))))
        corpus.commit()
        os.sync()
        tool = Tool(work, corpus.build)
        results.append(first_times(tool))
        if wanted == units:
            for name, seconds in results[1].items():
                factor, limit = seconds / results[0][name], None if name == "the first scan" else 2
                report(f"{name} at {len(corpus.units):,} units", f"{time_text(seconds)}, {factor:.1f} times that of a tenth",
                       f"linear, {limit} s" if limit else "linear", factor <= LINEAR_FACTOR and (not limit or seconds <= limit))
            time_traces(tool, corpus)
            time_one_file_builds(tool, corpus)
        tool.forget()
        shutil.rmtree(corpus.root)

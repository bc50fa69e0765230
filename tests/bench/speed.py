"""Times buildtally's commands, whole and through the client, beside ClangBuildAnalyzer if its binary is given."""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from corpus import Corpus, find_traces, write_huge_trace
from features import time_features
from harness import Peer, Tool, race, report, report_questions, report_race, report_times, size_text, time_text, timed
from scale import time_scale
from wide_report import time_wide_report

COMMITTED_BUILDS = 25  # The last ones, which fill the window of `trend`.
TRACED = ["-G", "Ninja", "-DCMAKE_CXX_COMPILER=clang++-19", "-DCMAKE_CXX_FLAGS=-ftime-trace", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]


def time_questions(tool: Tool) -> None:
    rankings = ["units", "headers", "templates", "functions", "passes"]
    tops = [shlex.quote(tool.ask(f"{ranking} -n 1")["rows"][0]["name"]) for ranking in rankings[:4]]
    report_questions(tool, "`summary` and each ranking", ["summary", *rankings, "links"], 0.010)
    narrowed = [f"{ranking} {option}" for ranking in rankings for option in ("e", "--in '*'", "--sort name", "--sort wall")]
    grouped = [f"{ranking} --by {key}" for ranking in rankings[2:4] for key in ("template", "class", "namespace")]
    others = ["units --by dir", "units --by target", "headers --by dir", "headers --project", "headers --sort dependents"]
    report_questions(tool, "filtered, grouped or re-sorted rankings", narrowed + grouped + others, 0.300)
    report_questions(tool, "`summary` of a filter that lets all through", ["summary --in '*'"], None)
    own_header = shlex.quote(tool.ask("headers --project -n 1")["rows"][0]["name"])
    report_questions(tool, "`show` of the top unit, own header, template and function", [f"show {name}" for name in (tops[0], own_header, *tops[2:])], 0.300)
    report_questions(tool, "all headers, in each format", [f"headers -n 0 --format {name}" for name in ("table", "json", "csv", "md")], None)
    report_questions(tool, "`sql` over all templates", ["sql 'SELECT sum(self_us) FROM templates'"], None)


def time_advice(tool: Tool, corpus: Corpus) -> None:
    """These read the include graph of every unit."""
    work = "`show` of the top header, `includes` and `advise`"
    questions = [f"show {shlex.quote(tool.ask('headers -n 1')['rows'][0]['name'])}", "includes", "advise"]
    report_times(f"{work}, the first time", {question: tool.seconds(question) for question in questions}, None)
    report_questions(tool, "the same, asked again", questions, 0.100)
    corpus.edit_source_of(corpus.units[0])
    corpus.recompile(corpus.units[:1])
    corpus.commit()
    tool.wait_until_idle()
    report_times("the same, after one recompile", {question: tool.seconds(question) for question in questions}, 0.100)


def time_files(tool: Tool) -> None:
    seconds = tool.typical("report -o OUTPUT")
    size = tool.output.stat().st_size
    report("`report`", f"{time_text(seconds)}, {size_text(size)}", "3 s, 15 MB", seconds <= 3 and size < 15 * 10**6)
    report_questions(tool, "`export ndjson` to standard output", ["export ndjson -o -"], 8)
    for kind, limit in (("speedscope", None), ("folded", None), ("perfetto", None), ("ndjson", 8), ("db", None)):
        seconds = tool.typical(f"export {kind} -o OUTPUT")
        report(f"`export {kind}` to a file", f"{time_text(seconds)}, {size_text(tool.output.stat().st_size)}", f"{limit} s" if limit else "",
               not limit or seconds <= limit)
    report_questions(tool, "`merge` of that database", ["merge -o OUTPUT.merged OUTPUT"], None)
    Path(f"{tool.output}.merged").unlink()


def time_daemon(tool: Tool) -> None:
    restarts = []
    for _ in range(5):
        tool.stop()
        restarts.append(tool.seconds("summary"))
    report("restart to the first answer", time_text(statistics.median(restarts)), "300 ms", statistics.median(restarts) <= 0.3)
    tool.forget()
    glances = []
    with subprocess.Popen(tool.words("summary"), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as scan:
        while scan.poll() is None:
            start = time.perf_counter()
            answer = subprocess.run(["buildtally", "status", "--json"], capture_output=True, check=True).stdout if tool.home.exists() else b""
            if b'"scanning":true' in answer.replace(b" ", b""):
                glances.append(time.perf_counter() - start)
            time.sleep(0.05)
    if glances:
        report("`status` during a cold scan", time_text(statistics.median(glances)), "20 ms", statistics.median(glances) <= 0.02)
    tool.wait_until_idle()


def time_history(tool: Tool, corpus: Corpus, builds: int) -> None:
    before = tool.database_bytes()
    tool.seconds("mark first")
    corpus.edit_popular_headers()
    corpus.recompile(corpus.units)
    tool.seconds("mark second")
    growth = (tool.database_bytes() - before) / corpus.trace_bytes()
    report("the database's growth for a full rebuild", f"{growth:.1%} of the traces' bytes", "3%", growth <= 0.03)
    tool.wait_until_idle()
    delays = []
    for number in range(builds):
        unit = corpus.units[number * 7919 % len(corpus.units)]
        corpus.edit_source_of(unit)
        start = time.perf_counter()
        corpus.recompile([unit])
        tool.seconds("headers")
        delays.append(time.perf_counter() - start)
        if builds - number <= COMMITTED_BUILDS:
            corpus.commit()
        tool.seconds("log")
    report("one unit recompiled, to an answer that has it", time_text(statistics.median(delays)), "20 ms", statistics.median(delays) <= 0.02)
    report_questions(tool, f"`log` and `trend`, with {builds:,} more builds", ["log", "trend"], 0.050)
    report_questions(tool, "`diff` across an incremental build", ["diff"], 0.100)
    target = tool.ask("units -n 1")["rows"][0]["target"]  # The whole may have unbuilt units, which fail a check.
    report_questions(tool, "`check` of one target's part of it, which also looks at every source", [f"check --target {shlex.quote(target)}"], None)
    report_questions(tool, "`diff` across a full rebuild", ["diff first second"], 2)
    report_questions(tool, "rankings with `--at`", [f"{ranking} --at second" for ranking in ("units", "headers", "templates", "functions", "passes")], 0.500)
    report_questions(tool, "`summary --since`", ["summary --since 8h"], None)
    tool.seconds("export db -o OUTPUT")
    report("`merge` of that whole history", time_text(tool.seconds("merge -o OUTPUT.merged OUTPUT")))
    Path(f"{tool.output}.merged").unlink()
    tool.output.write_text("".join(f'"clang","{os.fsdecode(corpus.output_of(unit))}",900000,800000,200000\n' for unit in corpus.units))
    report("`add` of every unit's memory", time_text(tool.seconds("add OUTPUT")))
    report("`gc`", time_text(tool.seconds("gc")))


def time_real_build(work: Path, source: Path, options: list[str]) -> None:
    tool = Tool(work, work / "real")
    tool.forget()
    timed(["cmake", "-S", source, "-B", tool.build, "-DCMAKE_BUILD_TYPE=Release", *TRACED, *options])
    for occasion in ("for the first time", "again"):
        timed(["ninja", "-C", tool.build, "-t", "clean"])
        tool.wait_until_idle()
        daemon_before, build_before = tool.cpu_seconds(), os.times()
        timed(["ninja", "-C", tool.build])
        build_seconds = sum(os.times()[2:4]) - sum(build_before[2:4])
        tool.wait_until_idle()
        daemon_seconds = tool.cpu_seconds() - daemon_before
        measured = f"{time_text(daemon_seconds)} of {time_text(build_seconds)}: {daemon_seconds / build_seconds:.2%}"
        report(f"the daemon's CPU time while {source.name} builds {occasion}", measured, "0.1%", daemon_seconds <= 0.001 * build_seconds)


def time_huge_trace(work: Path, build: Path) -> None:
    tool = Tool(work, work / "huge")
    tool.forget()
    write_huge_trace(find_traces(build), tool.build / "huge.json", 10**9)
    seconds = tool.seconds("summary")
    tool.wait_until_idle()
    report("one trace of 1 GB", f"{size_text(tool.peak_bytes())} of memory, {time_text(seconds)}", "half its size", tool.peak_bytes() < 5 * 10**8)
    tool.forget()
    shutil.rmtree(tool.build)


def time_large_corpus(arguments: argparse.Namespace, work: Path, peer: Peer | None) -> None:
    corpus = Corpus(arguments.build, arguments.sources, work / "large", arguments.copies)
    corpus.commit()
    os.sync()
    tool = Tool(work, corpus.build)
    result = race(tool, peer, 3)
    report_race(result, arguments.large_factor)
    report_memory("peak memory, cold", result["ours"][1], peer and result["theirs"][1], 0.2)
    if "large" in arguments.only:
        time_commands(tool, corpus, peer, result, arguments.builds)
    tool.forget()
    shutil.rmtree(corpus.root)


def report_memory(work: str, ours: float, theirs: float | None, share: float) -> None:
    if theirs:
        report(work, f"{size_text(ours)} against {size_text(theirs)}: **{ours / theirs:.0%}**", f"{share:.0%}", ours <= share * theirs)
    else:
        report(work, size_text(ours))


def time_commands(tool: Tool, corpus: Corpus, peer: Peer | None, result: dict, builds: int) -> None:
    time_questions(tool)
    report_memory("peak memory, through the rankings and `show` too", tool.peak_bytes(), peer and result["theirs"][1], 0.2)
    report_questions(tool, "`impact` and `timeline`", ["impact", "timeline"], 0.300)
    time_files(tool)
    report_memory("the database", tool.database_bytes(), peer and peer.capture.stat().st_size, 0.5)
    time_daemon(tool)
    if corpus.has_sources:
        time_advice(tool, corpus)
    time_history(tool, corpus, builds)


def time_growth(arguments: argparse.Namespace, work: Path) -> None:
    print("\n| Copies | Units | Cold to `summary` | Per unit | Peak memory | Database | `advise` |\n|--:|--:|--:|--:|--:|--:|--:|")
    for copies in sorted({1, *(max(1, arguments.copies // part) for part in (10, 3, 1))}):
        corpus = Corpus(arguments.build, arguments.sources, work / "growing", copies)
        os.sync()
        tool = Tool(work, corpus.build)
        result = race(tool, None, 3)
        seconds, peak = result["ours"]
        advice = time_text(tool.seconds("advise")) if corpus.has_sources else "-"
        print(f"| {copies} | {result['units']:,} | {time_text(seconds)} | {time_text(seconds / result['units'])} | {size_text(peak)} | "
              f"{size_text(tool.database_bytes())} | {advice} |", flush=True)
        tool.forget()
        shutil.rmtree(corpus.root)


def parse_arguments() -> argparse.Namespace:
    def absolute(text: str) -> Path:
        return Path(text).resolve(strict=True)

    parts = ["small", "copies", "large", "real", "features", "wide", "huge", "growth", "scale"]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("build", type=absolute, help="a build directory with traces")
    parser.add_argument("peer", type=absolute, nargs="?", help="ClangBuildAnalyzer's binary")
    parser.add_argument("--sources", type=absolute, help="the build's sources, if they are no longer where CMake had them")
    parser.add_argument("--project", type=Path, default=Path("/usr/src/googletest"), help="a CMake project to build for real")
    parser.add_argument("--cmake", action="append", default=[], help="an option for that project; may be repeated")
    parser.add_argument("--factor", type=int, default=3, help="the target for a cold scan of the build, as a multiple of the peer's speed")
    parser.add_argument("--large-factor", type=int, default=6, help="the same for its copies")
    parser.add_argument("--repaired", action="store_true", help="the build is by clang 18 or earlier, whose header times the peer does not repair, so do not compare those")
    parser.add_argument("--copies", type=int, default=30)
    parser.add_argument("--units", type=int, default=60000, help="how many units the part `scale` has")
    parser.add_argument("--builds", type=int, default=1000, help="how many incremental builds to store")
    parser.add_argument("--only", action="append", choices=parts, help="run just this part; may be repeated. `copies` is the cold scan of `large` alone. `scale` runs only if named, and wants a build with small traces")
    arguments = parser.parse_args()
    arguments.only = arguments.only or parts[:-1]
    if not find_traces(arguments.build):
        parser.error(f"no traces found under '{arguments.build}'")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="buildtally-bench-") as folder:
        work = Path(folder).resolve()
        peer = Peer(arguments.peer, work, arguments.repaired) if arguments.peer else None
        tool = Tool(work, arguments.build)
        print("| Work | Measured | Target |\n|---|---|---|")
        try:
            if "small" in arguments.only:
                report_race(race(tool, peer, 11), arguments.factor)
            if "copies" in arguments.only or "large" in arguments.only:
                time_large_corpus(arguments, work, peer)
            if "real" in arguments.only:
                time_real_build(work, arguments.project, arguments.cmake)
            if "features" in arguments.only:
                time_features(work, arguments.project, arguments.cmake)
            if "wide" in arguments.only:
                time_wide_report(work)
            if "huge" in arguments.only:
                time_huge_trace(work, arguments.build)
            if "scale" in arguments.only:
                time_scale(arguments.build, arguments.sources, work, arguments.units)
            if "growth" in arguments.only:
                time_growth(arguments, work)
        finally:
            tool.stop()


if __name__ == "__main__":
    main()

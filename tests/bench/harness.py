"""Runs and times buildtally and its peer, and prints a row for each result."""

import ctypes
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

MIB = 1 << 20


def timed(words: list, output=subprocess.DEVNULL) -> tuple[float, int]:
    """Seconds and peak bytes."""
    start = time.perf_counter()
    with subprocess.Popen(words, stdout=output, stderr=subprocess.PIPE) as child:
        complaint = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"{shlex.join(map(str, words))} failed:\n{complaint.decode()}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def time_text(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{1 if seconds < 0.02 else 0}f} ms"


def size_text(size: float) -> str:
    return f"{size / MIB:,.{1 if size < 20 * MIB else 0}f} MiB"


def report(work: str, measured: str, target: str = "", is_met: bool = True) -> None:
    print(f"| {work} | {measured} | {target}{'' if is_met else ' (missed)'} |", flush=True)


class Tool:
    """buildtally with a home of its own, on one build directory."""

    def __init__(self, work: Path, build: Path):
        self.home, self.build, self.output = work / "home", build, work / "output"
        self.known_pid = 0
        os.environ["BUILDTALLY_HOME"] = str(self.home)

    def words(self, question: str) -> list:
        place = [] if question.startswith("merge") else ["-C", self.build]
        return ["buildtally", *place, *shlex.split(question.replace("OUTPUT", str(self.output)))]

    def ask(self, question: str) -> dict:
        return json.loads(subprocess.run([*self.words(question), "--json"], check=True, capture_output=True).stdout)

    def seconds(self, question: str) -> float:
        return timed(self.words(question))[0]

    def typical(self, question: str) -> float:
        """The median of up to nine runs, and of fewer when they are slow."""
        runs = [self.seconds(question)]
        while len(runs) < 9 and sum(runs) < 2:
            runs.append(self.seconds(question))
        return statistics.median(runs)

    def stop(self) -> None:
        timed(["buildtally", "stop"])
        self.known_pid = 0

    def pid(self) -> int:
        """Asked for once, since `status` looks at every source and so would add to what is measured."""
        self.known_pid = self.known_pid or self.ask("status")["pid"]
        return self.known_pid

    def forget(self) -> None:
        self.stop()
        shutil.rmtree(self.home, ignore_errors=True)

    def process_file(self, name: str) -> str:
        return Path(f"/proc/{self.pid()}/{name}").read_text()

    def peak_bytes(self) -> int:
        return int(re.search(r"VmHWM:\s*(\d+)", self.process_file("status"))[1]) * 1024

    def cpu_clock(self) -> int:
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(self.pid(), ctypes.byref(clock)):
            sys.exit("cannot read the daemon's CPU time")
        return clock.value

    def cpu_seconds(self) -> float:
        """With that of its children, which are git and are counted only in ticks."""
        ticks = sum(map(int, self.process_file("stat").rpartition(")")[2].split()[13:15]))
        return time.clock_gettime(self.cpu_clock()) + ticks / os.sysconf("SC_CLK_TCK")

    def wait_until_idle(self) -> None:
        tasks = Path(f"/proc/{self.pid()}/task")
        self.seconds("log")
        while any(task.joinpath("stat").read_text().rpartition(")")[2].split()[0] != "S" for task in tasks.iterdir()):
            time.sleep(0.05)

    def database_bytes(self) -> int:
        self.stop()
        return sum(path.stat().st_size for path in self.home.glob("*.db*"))


class Peer:
    def __init__(self, program: Path, work: Path, is_repaired: bool):
        self.is_repaired = is_repaired
        self.program, self.capture, self.text = program, work / "capture.bin", work / "analysis.txt"

    def run(self, build: Path) -> tuple[float, int]:
        self.capture.unlink(missing_ok=True)
        with self.text.open("w") as text:
            steps = [timed([self.program, "--all", build, self.capture]), timed([self.program, "--analyze", self.capture], text)]
        return sum(seconds for seconds, _ in steps), max(peak for _, peak in steps)

    def check_agreement(self, tool: Tool) -> int:
        """It lists only the headers that some source includes directly, and sums each one's time in whole milliseconds."""
        ours = {row["name"]: row["total_us"] // 1000 for row in tool.ask("headers -n 0")["rows"]}
        theirs = re.findall(r"^(\d+) ms: (.+) \(included \d+ times", re.sub(r"\x1b\[[0-9;]*m", "", self.text.read_text()), re.M)
        for milliseconds, path in theirs:
            matches = [total for name, total in ours.items() if f"/{os.path.normpath(path)}".endswith(f"/{name.lstrip('/')}")]
            if not any(abs(total - int(milliseconds)) <= 1 for total in matches):
                sys.exit(f"the tools disagree on {path}: {milliseconds} ms against {matches}")
        if not theirs:
            sys.exit("the peer listed no header")
        return len(theirs)


def race(tool: Tool, peer: Peer | None, rounds: int) -> dict:
    """From no daemon and no database, in turns."""
    ours, theirs = [], []
    for _ in range(rounds):
        tool.forget()
        if peer:
            theirs.append(peer.run(tool.build))
        seconds = tool.seconds("summary")
        tool.wait_until_idle()
        ours.append((seconds, tool.peak_bytes()))
    medians = [[statistics.median(column) for column in zip(*runs)] for runs in (ours, theirs)]
    return {"units": tool.ask("summary")["units"], "ours": medians[0], "theirs": medians[1], "agreed": peer.check_agreement(tool) if peer and not peer.is_repaired else 0}


def report_race(result: dict, factor: int) -> None:
    work, ours, theirs = f"cold to `summary`, {result['units']:,} units", result["ours"][0], (result["theirs"] or [0])[0]
    if not theirs:
        report(work, time_text(ours))
        return
    measured = f"{time_text(ours)} against {time_text(theirs)}: **{theirs / ours:.1f}×**"
    measured += f"; the top {result['agreed']} headers agree" if result["agreed"] else ""
    report(work, measured, f"{factor}×", theirs / ours >= factor)


def report_questions(tool: Tool, work: str, questions: list[str], target: float | None) -> None:
    report_times(work, {question: tool.typical(question) for question in questions}, target)


def report_times(work: str, times: dict[str, float], target: float | None) -> None:
    slowest = max(times, key=times.get)
    for question, seconds in times.items():
        print(f"{time_text(seconds):>10}  {question}", file=sys.stderr)
    measured = time_text(times[slowest])
    if len(times) > 1:
        measured = f"{time_text(min(times.values()))} to {measured}"
    report(work, measured, time_text(target) if target else "", not target or times[slowest] <= target)

#!/usr/bin/python3 -IS
"""Runs clang 19, and gives its trace times that depend only on the work: each event takes one tick.

A link to this script stands first on PATH under the compiler's name. TRACE_LOAD=N makes the times those of a
core that N processes share, and TRACE_TICK_US=N sets the tick. `buildtally run` sees only the trace, since a
record would hold the real CPU time. It imports little, as that would take longer than a small compile.
"""
import bisect
import gc
import json
import os
import sys

TICK_US = int(os.environ.get("TRACE_TICK_US", "25"))
LOAD = int(os.environ.get("TRACE_LOAD", "1"))
SLICE_US = 3000
GRANULARITY_US = 500


def clock_us(ticks):
    """After each slice of work, the other processes have theirs."""
    work_us = ticks * TICK_US
    return work_us + work_us // SLICE_US * SLICE_US * (LOAD - 1)


def read_spans(events):
    """(start, end, event, the event that ends it or None), by their ends. A header is a pair of events."""
    spans = []
    for event, following in zip(events, events[1:] + [None]):
        if event["ph"] == "b":
            spans.append((event["ts"], following["ts"], event, following))
        elif event["ph"] == "X" and not event["name"].startswith("Total "):
            spans.append((event["ts"], event["ts"] + event["dur"], event, None))
    return sorted(spans, key=lambda span: span[1])


def retime(events):
    spans = read_spans(events)
    ends = [span[1] for span in spans]
    outermost = {}
    kept = []
    for position, (start, _, event, closing) in enumerate(spans):
        start_us = clock_us(min(bisect.bisect_right(ends, start), position))
        end_us = clock_us(position + 1)
        namesakes = outermost.setdefault(event["name"], [])
        while namesakes and namesakes[-1][0] >= start_us:
            namesakes.pop()
        namesakes.append((start_us, end_us))
        if closing and end_us - start_us >= GRANULARITY_US:
            kept += [{**event, "ts": start_us}, {**closing, "ts": end_us}]
        elif end_us - start_us >= GRANULARITY_US or event["name"] == "ExecuteCompiler":
            kept.append({**event, "ts": start_us, "dur": end_us - start_us})
    for event in events:
        if event["name"].startswith("Total "):
            kept.append({**event, "dur": sum(end - start for start, end in outermost.get(event["name"][6:], []))})
    return kept + [event for event in events if event["ph"] == "M"]


def main():
    gc.disable()  # It would take most of the time.
    own_folder, name = os.path.split(sys.argv[0])
    programs = [os.path.join(folder, name) for folder in os.environ["PATH"].split(":") if folder != own_folder]
    command = [next(filter(os.path.exists, programs))] + sys.argv[1:]
    flags = [word for word in command if word.split("=")[0] == "-ftime-trace"]
    if not flags or "-c" not in command or "-o" not in command:
        os.execv(command[0], command)
    path = flags[-1].partition("=")[2] or os.path.splitext(command[command.index("-o") + 1])[0] + ".json"
    raw = os.path.join(own_folder, f"{os.getpid()}.json")
    others = [word for word in command if word not in flags]
    os.environ.pop("LD_PRELOAD", None)
    status = os.spawnv(os.P_WAIT, command[0], others + ["-ftime-trace=" + raw, "-ftime-trace-granularity=0"])
    if status:
        if os.path.exists(path):
            os.remove(path)  # As clang does.
        return status
    with open(raw, encoding="utf-8") as file:
        trace = json.load(file)
    os.remove(raw)
    trace["traceEvents"] = retime(trace["traceEvents"])
    with open(path, "w", encoding="utf-8") as file:
        file.write(json.dumps(trace, separators=(",", ":")))
    return 0


sys.exit(main())

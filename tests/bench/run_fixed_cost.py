#!/usr/bin/env python3
"""Measures the CPU time that the recorder adds to one process, beyond the tracing itself.

    buildtally run -- PATH_OF/run_fixed_cost.py      in an empty directory
"""

import os
import statistics
import subprocess
import tempfile
from pathlib import Path

PAIRS = 40


def cpu_ms(command, variables):
    words = command.split()
    _, status, usage = os.wait4(os.posix_spawnp(words[0], words, variables), 0)
    assert status == 0, command
    return 1000 * (usage.ru_utime + usage.ru_stime)


def main():
    plugin = subprocess.check_output(["buildtally", "gcc-plugin", "gcc"], text=True).strip()
    cases = [("true", ""), ("clang-19 -c a.c", "-ftime-trace -MD"), ("clang-14 -c a.c", "-ftime-trace -MD"),
             ("gcc -c a.c", f"-fplugin={plugin} -MD"), ("ccache clang-19 -MD -c a.c", "")]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path("a.c").write_text("int a;\n")
        recorded = dict(os.environ, BUILDTALLY_STEPS=scratch, CCACHE_DIR=scratch + "/cache")
        recorded.pop("CC_PRINT_PROC_STAT", None)
        plain = {name: value for name, value in recorded.items() if name != "LD_PRELOAD"}
        for command, flags in cases:
            pairs = [(cpu_ms(f"{command} {flags}", plain), cpu_ms(command, recorded)) for _ in range(PAIRS)]
            print(f"{command}: {statistics.median(pair[0] for pair in pairs):.1f} ms, "
                  f"{statistics.median(pair[1] - pair[0] for pair in pairs):+.2f} ms")


if __name__ == "__main__":
    main()

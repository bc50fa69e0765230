"""Makes large inputs from one real build directory."""

import collections
import json
import os
import re
import shutil
import struct
import subprocess
import time
from pathlib import Path

DAY_US = 86_400_000_000
DEPS_HEADER = b"# ninjadeps\n" + struct.pack("i", 4)
TOTALS_BYTES = 40_000
CLASSES = re.compile(rb'("Total ParseClass","args":{"count":)(\d+)')
BEGAN = re.compile(rb'"beginningOfTime":(\d+)')


def find_traces(build: Path) -> list[Path]:
    def is_compile(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(16) == b'{"traceEvents":[' and "CompilerId" not in str(path)

    return sorted(path for path in build.rglob("*.json") if is_compile(path))


def find_namespace(traces: list[Path]) -> bytes:
    """The project's own namespace: the commonest, but for the standard library's, that classes are parsed in."""
    counts = collections.Counter()
    for trace in traces[:: max(1, len(traces) // 20)]:
        counts.update(re.findall(rb'"ParseClass","args":{"detail":"([A-Za-z]\w{2,})::', trace.read_bytes()))
    del counts[b"std"]
    return counts.most_common(1)[0][0] if counts else b"std"


def renamed(namespace: bytes, number: int) -> bytes:
    """As long as the original, so that mangled names stay valid."""
    digits = "0123456789abcdefghijklmnopqrstuvwxyz"
    return namespace[:-2] + (digits[number // 36 % 36] + digits[number % 36]).encode()


def rename_namespace(text: bytes, namespace: bytes, number: int) -> bytes:
    new = renamed(namespace, number)
    length = str(len(namespace)).encode()
    return text.replace(namespace + b"::", new + b"::").replace(length + namespace, length + new)


def read_deps(path: Path) -> dict[bytes, list[bytes]]:
    data = path.read_bytes() if path.exists() else b""
    nodes, records, at = [], {}, len(DEPS_HEADER)
    while at + 4 <= len(data):
        (head,) = struct.unpack_from("I", data, at)
        body = data[at + 4 : at + 4 + (head & 0x7FFFFFFF)]
        at += 4 + len(body)
        if head >> 31:
            numbers = struct.unpack(f"{len(body) // 4}i", body)
            records[nodes[numbers[0]]] = [nodes[number] for number in numbers[3:]]
        else:
            nodes.append(body[:-4].rstrip(b"\0"))
    return records


class Corpus:
    """A source tree with a build directory, in which the project stands `copies` times."""

    def __init__(self, build: Path, sources: Path | None, root: Path, copies: int):
        self.root, self.build = root, root / "build"
        self.original = build
        self.traces = find_traces(build)
        self.namespace = find_namespace(self.traces)
        cache = (build / "CMakeCache.txt").read_text() if (build / "CMakeCache.txt").exists() else ""
        settings = dict(re.findall(r"^(CMAKE_HOME_DIRECTORY|CMAKE_CACHEFILE_DIR):\w+=(.*)$", cache, re.M))
        self.old_source = settings.get("CMAKE_HOME_DIRECTORY", str(build.parent)).encode()
        self.old_build = settings.get("CMAKE_CACHEFILE_DIR", str(build)).encode()
        self.sources = sources or (Path(os.fsdecode(self.old_source)) if settings else None)
        self.has_sources = bool(self.sources and self.sources.is_dir())
        self.nodes: dict[bytes, int] = {}
        self.deps: dict[bytes, list[bytes]] = {}
        self.units: list[Path] = []
        self.copies = copies
        self.write()

    def moved(self, text: bytes, copy: int) -> bytes:
        text = text.replace(self.old_build, b"\0").replace(self.old_source, os.fsencode(self.root / f"c{copy}"))
        return text.replace(b"\0", os.fsencode(self.build / f"c{copy}"))

    def write(self) -> None:
        self.build.mkdir(parents=True)
        (self.root / "CMakeLists.txt").write_text("project(corpus)\n")
        (self.build / "CMakeCache.txt").write_text(f"CMAKE_HOME_DIRECTORY:INTERNAL={self.root}\nCMAKE_CACHEFILE_DIR:INTERNAL={self.build}\n")
        for copy in range(self.copies):
            self.copy_sources(copy)
        for trace in self.traces:
            text = trace.read_bytes()
            for copy in range(self.copies):
                path = self.build / f"c{copy}" / trace.relative_to(self.original)
                path.parent.mkdir(parents=True, exist_ok=True)
                head, mark, tail = rename_namespace(self.moved(text, copy), self.namespace, copy).rpartition(b"}],")
                path.write_bytes(head + mark + BEGAN.sub(lambda found: b'"beginningOfTime":%d' % (int(found[1]) - copy * DAY_US), tail))
                self.units.append(path)
        self.write_objects()
        self.write_build_files()
        self.write_manifest()

    def write_objects(self) -> None:
        """Empty, and no newer than their traces."""
        for trace in self.units:
            trace.with_suffix(".o").touch()
            os.utime(trace.with_suffix(".o"), ns=(trace.stat().st_mtime_ns,) * 2)

    def copy_sources(self, copy: int) -> None:
        """With old times, as if the traces had been made from these very files."""
        if not self.has_sources:
            return
        for folder, _, names in os.walk(self.sources):
            for name in names:
                if re.search(r"\.(h|hh|hpp|inc|c|cc|cpp|cxx)$", name) and not Path(folder).is_relative_to(self.original):
                    path = self.root / f"c{copy}" / Path(folder).relative_to(self.sources) / name
                    path.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(Path(folder) / name, path)
                    os.utime(path, (1e9, 1e9))

    def write_build_files(self) -> None:
        database, log = self.original / "compile_commands.json", self.original / ".ninja_log"
        entries, steps = [], []
        for copy in range(self.copies):
            entries += json.loads(self.moved(database.read_bytes(), copy)) if database.exists() else []
            for line in log.read_text().splitlines()[1:] if log.exists() else []:
                start, end, mtime, output, command = line.split("\t")
                steps.append((-copy, f"{start}\t{end}\t{int(mtime) - copy * DAY_US * 1000}\tc{copy}/{output}\t{command}\n"))
        if entries:
            (self.build / database.name).write_text(json.dumps(entries, indent=1))
        header = log.read_text().partition("\n")[0] if log.exists() else "# ninja log v5"
        (self.build / log.name).write_text(header + "\n" + "".join(line for _, line in sorted(steps, key=lambda step: step[0])))
        for output, inputs in read_deps(self.original / ".ninja_deps").items():
            for copy in range(self.copies):
                self.deps[b"c%d/" % copy + output] = self.moved(b"\n".join(inputs), copy).split(b"\n")
        (self.build / ".ninja_deps").write_bytes(DEPS_HEADER + b"".join(self.deps_record(output) for output in self.deps))

    def write_manifest(self) -> None:
        """Each copy's objects go into one library."""
        rules = "rule CXX_COMPILER\n  command = c++ -c $in -o $out\n  deps = gcc\n  depfile = $out.d\nrule CXX_STATIC_LIBRARY_LINKER\n  command = ar qc $out $in\n"
        objects = collections.defaultdict(list)
        lines = [rules.encode()]
        for output, inputs in self.deps.items():
            objects[output.partition(b"/")[0]].append(output)
            lines.append(b"build %s: CXX_COMPILER %s\n" % (output, inputs[0]))
        lines += [b"build %s/library.a: CXX_STATIC_LIBRARY_LINKER %s\n" % (copy, b" ".join(members)) for copy, members in objects.items()]
        (self.build / "build.ninja").write_bytes(b"".join(lines))

    def deps_record(self, output: bytes) -> bytes:
        paths = b""
        for path in [output] + self.deps[output]:
            if path not in self.nodes:
                padded = path + b"\0" * (-len(path) % 4)
                paths += struct.pack("I", len(padded) + 4) + padded + struct.pack("i", ~len(self.nodes))
                self.nodes[path] = len(self.nodes)
        inputs = [self.nodes[path] for path in self.deps[output]]
        return paths + struct.pack(f"=Iiq{len(inputs)}i", 0x80000000 | 12 + 4 * len(inputs), self.nodes[output], time.time_ns(), *inputs)

    def output_of(self, trace: Path) -> bytes:
        return os.fsencode(trace.relative_to(self.build).with_suffix(".o"))

    def edit(self, path: bytes) -> None:
        if Path(os.fsdecode(path)).is_relative_to(self.root) and os.path.exists(path):
            with open(path, "ab") as file:
                file.write(b"struct Edited;\n")

    def edit_source_of(self, trace: Path) -> None:
        for path in self.deps.get(self.output_of(trace), [])[:1]:
            self.edit(path)

    def edit_popular_headers(self) -> None:
        """The most included header of each copy."""
        users = collections.Counter(path for inputs in self.deps.values() for path in inputs if path.startswith(os.fsencode(self.root)))
        for path, _ in users.most_common(self.copies):
            self.edit(path)

    def compile(self, trace: Path, began_ns: int) -> None:
        """Leaves a new object, trace and dependency record. The trace parses one more class, so that `diff` cannot pass over it."""
        trace.with_suffix(".o").write_bytes(b"")
        with trace.open("r+b") as file:
            start = file.seek(max(0, trace.stat().st_size - TOTALS_BYTES))
            tail = BEGAN.sub(b'"beginningOfTime":%d' % (began_ns // 1000), file.read())
            file.seek(start)
            file.write(CLASSES.sub(lambda found: found[1] + b"%d" % (int(found[2]) + 1), tail))
        if self.output_of(trace) in self.deps:
            with (self.build / ".ninja_deps").open("ab") as file:
                file.write(self.deps_record(self.output_of(trace)))

    def log(self, traces: list[Path], began_ns: int, length_ms: int) -> None:
        """Ends the run of ninja that made them."""
        with (self.build / ".ninja_log").open("r+") as file:
            is_dated_by_end = file.readline().endswith("v5\n")
            mtime_ns = began_ns + length_ms * 10**6 * is_dated_by_end
            file.seek(0, os.SEEK_END)
            file.writelines(f"0\t{length_ms}\t{mtime_ns}\t{os.fsdecode(self.output_of(trace))}\t0\n" for trace in traces)

    def recompile(self, traces: list[Path], began_ns: int | None = None) -> None:
        """With no `began_ns`, the run begins now, and the log says that it took a minute."""
        now_ns = time.time_ns()
        for trace in traces:
            self.compile(trace, began_ns or time.time_ns())
        self.log(traces, began_ns or now_ns, (now_ns - began_ns) // 10**6 if began_ns else 60000)

    def commit(self) -> None:
        (self.root / ".gitignore").write_text("/build\n")
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"]
        for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Edit", "--allow-empty"]):
            subprocess.run(["git", *identity, *words], cwd=self.root, check=True)

    def trace_bytes(self) -> int:
        return sum(trace.stat().st_size for trace in self.units)


def write_huge_trace(traces: list[Path], path: Path, size: int) -> None:
    """The largest trace's spans again and again, each time later and with the namespace renamed."""
    text = max(traces, key=lambda trace: trace.stat().st_size).read_bytes()
    namespace = find_namespace(traces)
    first_total = text.rindex(b'{"pid"', 0, text.index(b'"name":"Total '))
    spans = re.sub(rb'"ts":(\d+)', lambda found: b'"ts":\0%08d' % int(found[1]), text[len(b'{"traceEvents":[') : first_total])
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(b'{"traceEvents":[')
        for number in range(1, size // len(spans) + 2):
            file.write(rename_namespace(spans, namespace, number).replace(b"\0", b"%d" % number))
        file.write(text[first_total:])

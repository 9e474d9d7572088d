"""Times a `tracer` binary beside its baselines, and prints the tables of docs/measurements.md. Needs GNU time."""

import argparse
import dataclasses
import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tools import TOP
from tools.benchmarks import stores
from tools.benchmarks.measure import HEADER, Work, compare, peak_mib_of, process, timed
from tools.editor import Chat, Server, commit, git
from tools.neo4j import Neo4j

SIZES = (100, 1000, 10_000)


class Bench:
    def __init__(self, tracer: str, top: Path, scratch: Path) -> None:
        self.tracer, self.top, self.scratch = tracer, top, scratch
        self.of_sessions = {size: top / f"{size}-sessions" for size in SIZES}
        self.of_steps = {size: top / f"{size}-steps" for size in SIZES}
        self.nothing = process("empty process", self.of_sessions[100], "true")

    def build(self) -> None:
        """Makes the stores that are not there yet."""
        for size in SIZES:
            if not self.of_sessions[size].exists():
                stores.build(self.tracer, self.of_sessions[size], size)
            if not self.of_steps[size].exists():
                stores.record_long_session(self.tracer, self.of_steps[size], size)
        if not (self.top / "busy").exists():
            stores.build(self.tracer, self.top / "busy", 1000, on_asked=300)
        for name in ("squashed", "branch"):
            if (self.top / name).exists():
                continue
            root = Path(shutil.copytree(self.of_sessions[1000], self.top / name))
            if name == "branch":
                stores.record_branch(self.tracer, root, 200)
            else:
                git(root, "checkout", "-q", "--orphan", name)
                commit(root, "all in one")
        os.sync()

    def copy(self, root: Path) -> Path:
        """For work that writes, so that a kept store stays the same from run to run."""
        copy = Path(shutil.copytree(root, Path(tempfile.mkdtemp(dir=self.scratch)) / "app"))
        self.command("", copy, "ls --all").once()
        os.sync()
        return copy

    def command(self, name: str, root: Path, words: str, stdin: str = os.devnull) -> Work:
        return process(name, root, self.tracer, *words.split(), stdin=stdin)

    def start(self) -> None:
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        request = self.scratch / "hello.json"
        request.write_text(json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}) + "\n")
        work = self.command("Spawn, `initialize` and exit", self.of_sessions[10_000], "mcp", str(request))
        compare(work, self.nothing, 300, target=5)

    def append(self, steps: int) -> None:
        root = self.copy(self.of_steps[steps])
        (trace,) = root.glob(".cursor/traces/2*/*/*.json")
        server = Server([self.tracer, "mcp"], root)
        step = {"type": "file_modify", "reason": stores.sentence(random.Random(3), 25), "files_modified": ["a.py"]}

        def append() -> float:
            return timed(lambda: server.call("append_trace", session_id=trace.parent.name, **step))

        def ping_and_write() -> float:
            data, temporary = trace.read_bytes(), trace.with_name(".baseline.tmp")
            start = time.perf_counter()
            server.request("ping", {})
            with temporary.open("wb", buffering=0) as file:
                file.write(data)
                os.fsync(file.fileno())
            temporary.rename(trace.with_name(".baseline"))
            return time.perf_counter() - start

        work = Work(f"Append at {steps:,} steps", append, lambda: peak_mib_of(server.process.pid))
        compare(work, Work("ping, synced write, rename", ping_and_write), 100, target=1.5 if steps == 1000 else None)
        server.close()

    def hook(self, sessions: int) -> None:
        root, payload = self.copy(self.of_sessions[sessions]), self.scratch / "payload.json"
        chat = Chat(self.tracer, root, Server([self.tracer, "mcp"], root))
        numbers, lines, file = itertools.count(), stores.code(random.Random(4), 500), root / "edited.py"
        hook = self.command(f"Hook for an edit of 500 lines, {sessions:,} sessions", root, "hook", str(payload))

        def edit() -> float:
            old, lines[250] = lines[250], f"    limit = {next(numbers)}\n"
            file.write_text("".join(lines))
            edits = [{"old_string": old[:-1], "new_string": lines[250][:-1]}]
            payload.write_text(json.dumps(chat.payload("afterFileEdit", file_path=str(file), edits=edits)))
            return hook.once()

        compare(dataclasses.replace(hook, once=edit), self.nothing, 300, target=3)
        chat.server.close()

    def turn_end(self, steps: int) -> None:
        root, payload, turns = self.copy(self.of_steps[steps]), self.scratch / "payload.json", itertools.count()

        def in_a_new_turn(measure: Callable[[], float]) -> Callable[[], float]:
            def run() -> float:
                stop = {"hook_event_name": "stop", "generation_id": str(next(turns)), "input_tokens": 1}
                payload.write_text(json.dumps(stop | {"conversation_id": stores.LONG_CHAT}))
                return measure()

            return run

        hook = self.command(f"Hook at the end of a turn, {steps:,} steps", root, "hook", str(payload))
        compare(Work(hook.name, in_a_new_turn(hook.once), in_a_new_turn(hook.peak_mib)), self.nothing, 20)

    def why(self) -> None:
        cases = [(f"`why FILE`, {size:,} sessions", self.of_sessions[size], 50) for size in (100, 1000)]
        cases += [("The same, 300 of them on FILE", self.top / "busy", 20)]
        cases += [("The same, 30 squashed into one commit", self.top / "squashed", 50)]
        for name, root, runs in cases:
            blame = process("`git blame FILE`", root, "git", "blame", stores.ASKED)
            compare(self.command(name, root, f"why {stores.ASKED}"), blame, runs, target=3)

    def growth(self, words: str, unit: str, size: int, runs: int, target: float | None) -> None:
        """A command against itself on a tenth as much."""
        roots = self.of_sessions if unit == "sessions" else self.of_steps
        work = self.command(f"`{words.replace(stores.ASKED, 'FILE')}`, {size:,} {unit}", roots[size], words)
        compare(work, self.command(f"itself at {size // 10:,}", roots[size // 10], words), runs, target)

    def against_grep(self, words: str) -> None:
        root = self.of_sessions[10_000]
        grep = process("`grep -r`", root, "grep", "-r", "gateway", "--exclude-dir=cache", ".cursor/traces")
        compare(self.command(f"`{words}`, 10,000 sessions", root, words), grep, 15, target=1)

    def review(self) -> None:
        diff = process("", self.top / "branch", "git", "diff", "base")
        work = self.command("`review` of 200 files, 1,000 sessions", self.top / "branch", "review base")
        compare(work, Work("10 `git diff` + 100 ms", lambda: 10 * diff.once() + 0.1), 15, target=1)

    def speed(self) -> None:
        print(HEADER)
        self.start()
        for measure, size in itertools.product((self.append, self.hook), SIZES):
            measure(size)
        self.turn_end(100)
        self.turn_end(10_000)
        self.why()
        self.growth(f"why {stores.ASKED}", "sessions", 10_000, 50, target=2)
        self.growth("ls", "sessions", 1000, 50, target=None)
        self.growth("ls", "sessions", 10_000, 50, target=2)
        self.against_grep("ls --json")
        self.against_grep("search gateway")
        for words in ("render", "audit"):
            self.growth(words, "steps", 1000, 30, target=None)
            self.growth(words, "steps", 10_000, 15, target=12)
        self.review()
        self.growth("stats", "sessions", 10_000, 3, target=12)
        self.growth("export --format cypher", "sessions", 10_000, 3, target=12)

    def sizes(self) -> None:
        root = self.of_sessions[10_000]
        store = root / ".cursor/traces"
        lines = (line for file in store.glob("journal/*.jsonl") for line in file.read_bytes().splitlines(True))
        edit = statistics.mean(len(line) for line in lines if b'"kind":"edit"' in line)
        shutil.rmtree(store / "cache")
        indexing = self.command("", root, "ls").once()
        records, index = (sum(file.stat().st_size for file in store.glob(at)) for at in ("**/*.json*", "cache/*.*"))
        print("\n| What | Figure |\n|---|--:|")
        print(f"| Stored for an edit of a 500-line file | {edit:,.0f} bytes |")
        print(f"| Traces and journals of 10,000 sessions | {records / 1e6:.0f} MB |")
        print(f"| Their index, and building it from nothing | {index / 1e6:.0f} MB, {indexing:.1f} s |")
        print(f"| The binary | {Path(self.tracer).stat().st_size / 1e6:.1f} MB |", flush=True)

    def cold_build(self) -> None:
        build = ["cargo", "build", "--quiet", "--release", "--locked", "--target-dir", str(self.scratch / "target")]
        seconds = timed(lambda: subprocess.run(build, cwd=TOP, check=True))
        print(f"| A release build from nothing, with the crates downloaded | {seconds:.0f} s |", flush=True)

    def neo4j(self) -> None:
        export = [self.tracer, "export", "--format", "cypher"]
        script, database = subprocess.check_output(export, cwd=self.of_sessions[10_000]), Neo4j(self.scratch)
        database.query("RETURN 1")
        seconds = timed(lambda: database.load(script.decode()))
        nodes = database.query("MATCH (n) RETURN count(n) AS nodes")[0]["nodes"]
        database.close()
        print(f"| Loading 10,000 sessions ({len(script) / 1e6:.0f} MB, {nodes:,} nodes) into Neo4j | {seconds:.0f} s |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracer", type=Path)
    parser.add_argument("--keep", type=Path, help="build the stores in this folder, or use those that are there")
    parser.add_argument("--stores-only", action="store_true", help="build the stores for --keep, and time nothing")
    parser.add_argument("--no-build", action="store_true", help="leave out the time of a release build from nothing")
    parser.add_argument("--neo4j", action="store_true", help="also time a load into Neo4j, which needs Maven")
    args = parser.parse_args()
    if args.stores_only and not args.keep:
        parser.error("--stores-only needs --keep, or the stores would be deleted at once")
    if not args.stores_only and not Path("/usr/bin/time").exists():
        parser.error("GNU time is missing; Debian's package is called time")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(str(args.tracer.resolve()), (args.keep or Path(scratch, "stores")).resolve(), Path(scratch))
        bench.build()
        if args.stores_only:
            return
        bench.speed()
        bench.sizes()
        if not args.no_build:
            bench.cold_build()
        if args.neo4j:
            bench.neo4j()


if __name__ == "__main__":
    main()

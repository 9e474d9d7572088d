#!/usr/bin/env python3
"""Times a `tracer` binary as a whole process, in turns with each baseline, and prints the ratios. Linux only."""

import argparse
import itertools
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import stores
from database import Neo4j
from editor import ENV, Chat, Server, commit, git

# Does something once, and returns how many seconds the part that counts took.
Work = Callable[[], float]


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def process(folder: Path, *command: str, stdin: str = os.devnull) -> Work:
    program = shutil.which(command[0]) or command[0]
    # Not to /dev/null, which grep takes as leave to stop at the first match.
    output = str(folder.parent / "output")
    files = [
        (os.POSIX_SPAWN_OPEN, 0, stdin, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, output, os.O_WRONLY | os.O_CREAT, 0o600),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]

    def run() -> float:
        os.chdir(folder)
        start = time.perf_counter()
        status = os.waitpid(os.posix_spawn(program, command, ENV, file_actions=files), 0)[1]
        elapsed = time.perf_counter() - start
        if status != 0:
            raise RuntimeError(f"{command} failed")
        return elapsed

    return run


def compare(name: str, work: Work, baseline_name: str, baseline: Work, target: float, runs: int) -> None:
    ours, theirs = zip(*[(work(), baseline()) for _ in range(runs + 2)][2:], strict=True)
    p50, p99, base = statistics.median(ours), sorted(ours)[len(ours) * 99 // 100], statistics.median(theirs)
    verdict = "" if p50 / base <= target else " MISSED"
    cells = [name, f"{p50 * 1e3:.2f}", f"{p99 * 1e3:.2f}", baseline_name, f"{base * 1e3:.2f}", f"{p50 / base:.2f}"]
    print(f"| {' | '.join(cells)} | {target:g}{verdict} |", flush=True)


def server_start(tracer: str, root: Path) -> None:
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
    request = root.parent / "hello.json"
    request.write_text(json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}) + "\n")
    work = process(root, tracer, "mcp", stdin=str(request))
    compare("spawn, `initialize` and exit", work, "empty process", process(root, "true"), 5, 300)


def append(tracer: str, root: Path, steps: int) -> tuple[str, float]:
    """Returns the session, and the server's peak memory in MiB."""
    server, dice = Server([tracer, "mcp"], root), random.Random(3)
    started = server.call("start_trace", task_description="Benchmark")
    session, trace = started["session_id"], root / started["trace_file_path"]
    reason = stores.sentence(dice, 25)

    def step() -> None:
        server.call("append_trace", session_id=session, type="file_modify", reason=reason, files_modified=["a.py"])

    def ping_and_write() -> float:
        data, temporary = trace.read_bytes(), trace.with_name(".baseline.tmp")
        start = time.perf_counter()
        server.request("ping", {})
        with temporary.open("wb", buffering=0) as file:
            file.write(data)
            os.fsync(file.fileno())
        temporary.rename(trace.with_name(".baseline"))
        return time.perf_counter() - start

    for _ in range(steps):
        step()
    compare(f"append at {steps:,} steps", lambda: timed(step), "ping, synced write, rename", ping_and_write, 1.5, 100)
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[0]
    server.close()
    return session, int(peak) / 1024


def hook(tracer: str, root: Path, store: str) -> None:
    server, payload = Server([tracer, "mcp"], root), root.parent / "payload.json"
    chat, numbers, lines = Chat(tracer, root, server), itertools.count(), stores.code(random.Random(4), 500)
    server.close()
    run, file = process(root, tracer, "hook", stdin=str(payload)), root / "edited.py"

    def edit() -> float:
        old, lines[250] = lines[250], f"    limit = {next(numbers)}\n"
        file.write_text("".join(lines))
        edits = [{"old_string": old[:-1], "new_string": lines[250][:-1]}]
        payload.write_text(json.dumps(chat.payload("afterFileEdit", file_path=str(file), edits=edits)))
        return run()

    compare(f"hook for a 500-line file, {store}", edit, "empty process", process(root, "true"), 3, 300)


def questions(tracer: str, small: Path, large: Path, busy: Path) -> None:
    why, blame = (tracer, "why", stores.ASKED), ("git", "blame", stores.ASKED)
    grep = process(large, "grep", "-r", "gateway", "--exclude-dir=cache", ".cursor/traces")
    compare("`why FILE`, 1,000 sessions", process(small, *why), "`git blame FILE`", process(small, *blame), 3, 50)
    compare("the same, 300 of them on FILE", process(busy, *why), "`git blame FILE`", process(busy, *blame), 3, 20)
    squashed = small.parent / "squashed"
    if not squashed.exists():
        shutil.copytree(small, squashed)
        git(squashed, "checkout", "-q", "--orphan", "squashed")
        commit(squashed, "all in one")
    compare("the same, 30 in one commit", process(squashed, *why), "`git blame FILE`", process(squashed, *blame), 3, 50)
    compare("`why FILE`, 10,000 sessions", process(large, *why), "itself at 1,000", process(small, *why), 2, 50)
    compare(
        "`ls`, 10,000 sessions", process(large, tracer, "ls"), "itself at 1,000", process(small, tracer, "ls"), 2, 50
    )
    compare("`ls --json`, 10,000 sessions", process(large, tracer, "ls", "--json"), "`grep -r`", grep, 1, 15)
    compare("`search`, 10,000 sessions", process(large, tracer, "search", "gateway"), "`grep -r`", grep, 1, 15)


def review(tracer: str, small: Path) -> None:
    root = small.parent / "branch"
    if not root.exists():
        shutil.copytree(small, root)
        stores.record_branch(tracer, root, 200)
    diff, work = process(root, "git", "diff", "base"), process(root, tracer, "review", "base")
    compare("`review` of 200 files, 1,000 sessions", work, "10 `git diff` + 100 ms", lambda: 10 * diff() + 0.1, 1, 15)


def across(tracer: str, small: Path, large: Path) -> list[str]:
    """Returns the peak memory of each command at 10,000 sessions."""
    peaks = []
    for words in (["stats"], ["export", "--format", "cypher"], ["export", "--format", "agent-trace"]):
        name = f"`{' '.join(words)}`"
        if "agent-trace" not in words:
            work, baseline = process(large, tracer, *words), process(small, tracer, *words)
            compare(f"{name}, 10,000 sessions", work, "itself at 1,000", baseline, 12, 3)
        # Polled, because what the kernel reports at the end includes this program's own memory.
        with subprocess.Popen([tracer, *words], cwd=large, stdout=subprocess.DEVNULL) as child:
            status, peak = Path(f"/proc/{child.pid}/status"), 0
            while child.poll() is None:
                peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status.read_text()))])
                time.sleep(0.001)
        peaks.append(f"{name} {peak / 1024:.0f} MiB")
    return peaks


def neo4j_load(tracer: str, large: Path, scratch: Path) -> None:
    script = subprocess.run([tracer, "export", "--format", "cypher"], cwd=large, check=True, capture_output=True).stdout
    database = Neo4j(scratch)
    database.query("RETURN 1")
    seconds = timed(lambda: database.load(script.decode()))
    nodes = database.query("MATCH (n) RETURN count(n) AS nodes")[0]["nodes"]
    database.close()
    print(f"Loading 10,000 sessions ({len(script) / 1e6:.0f} MB, {nodes:,} nodes) into Neo4j: {seconds:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracer", type=Path)
    parser.add_argument("--keep", type=Path, help="build the stores in this folder, or use those that are there")
    parser.add_argument("--neo4j", action="store_true", help="also time a load into Neo4j, which needs Maven")
    args = parser.parse_args()
    tracer = str(args.tracer.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        top = (args.keep or Path(scratch)).resolve()
        small, large, busy, empty = top / "small", top / "large", top / "busy", Path(scratch) / "empty"
        for root, sessions, on_asked in ((small, 1000, 30), (large, 10_000, 30), (busy, 1000, 300)):
            if not root.exists():
                stores.build(tracer, root, sessions, on_asked)
        stores.record(tracer, empty, [], seed=0)
        shutil.rmtree(large / ".cursor/traces/cache", ignore_errors=True)
        indexing = process(large, tracer, "ls")()
        os.sync()

        print("| Work | p50 ms | p99 ms | Baseline | p50 ms | Ratio | Target |\n|---|--:|--:|---|--:|--:|--:|")
        server_start(tracer, empty)
        hook(tracer, empty, "empty store")
        _, memory = append(tracer, empty, 1000)
        questions(tracer, small, large, busy)
        review(tracer, small)
        peaks = across(tracer, small, large)
        hook(tracer, large, "10,000 sessions")
        print(f"\nServer's peak memory at 1,000 steps: {memory:.1f} MiB")
        print(f"Building the index of 10,000 sessions from nothing: {indexing:.1f} s")
        print(f"Peak memory at 10,000 sessions: {', '.join(peaks)}", flush=True)
        if args.neo4j:
            neo4j_load(tracer, large, Path(scratch))


if __name__ == "__main__":
    main()

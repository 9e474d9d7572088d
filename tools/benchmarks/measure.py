"""Times whole processes in turns with a baseline, and prints a table row for each comparison. Linux only."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools.editor import ENV

HEADER = "| Work | p50 ms | p99 ms | Peak MiB | Baseline | p50 ms | Ratio | Target |\n|---|--:|--:|--:|---|--:|--:|--:|"
WARM_UPS = 2


@dataclass
class Work:
    name: str
    # Does it once, and returns how many seconds the part that counts took.
    once: Callable[[], float]
    peak_mib: Callable[[], float] = lambda: 0


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def process(name: str, folder: Path, *command: str, stdin: str = os.devnull) -> Work:
    program = shutil.which(command[0]) or command[0]
    # Not to /dev/null, which grep takes as leave to stop at the first match.
    output = folder.parent / "output"
    files = [
        (os.POSIX_SPAWN_OPEN, 0, stdin, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, str(output), os.O_WRONLY | os.O_CREAT, 0o600),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]

    def once() -> float:
        os.chdir(folder)
        start = time.perf_counter()
        status = os.waitpid(os.posix_spawn(program, command, ENV, file_actions=files), 0)[1]
        elapsed = time.perf_counter() - start
        if status != 0:
            raise RuntimeError(f"{command} failed")
        return elapsed

    def peak_mib() -> float:
        # Through GNU time, because the kernel would count Python's own memory into a child of Python.
        with open(stdin) as given:
            measured = ["/usr/bin/time", "-f", "%M", *command]
            run = subprocess.run(measured, cwd=folder, env=ENV, stdin=given, capture_output=True, check=True)
        return int(run.stderr.split()[-1]) / 1024

    return Work(name, once, peak_mib)


def peak_mib_of(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def compare(work: Work, baseline: Work, runs: int, target: float | None = None) -> None:
    pairs = [(work.once(), baseline.once()) for _ in range(WARM_UPS + runs)][WARM_UPS:]
    ours, theirs = zip(*pairs, strict=True)
    p50, p99, base = statistics.median(ours), sorted(ours)[runs * 99 // 100], statistics.median(theirs)
    verdict = "" if target is None else f"{target:g}" if p50 / base <= target else f"**{target:g}, missed**"
    peak = f"{mib:.1f}" if (mib := work.peak_mib()) else ""
    cells = [work.name, ms(p50), ms(p99), peak, baseline.name, ms(base), f"{p50 / base:.2f}"]
    print(f"| {' | '.join(cells)} | {verdict} |", flush=True)


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f}"

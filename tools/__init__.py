"""Tools for working on tracer. Run each as a module from the repository's top: `python3 -m tools.benchmarks.bench`."""

from pathlib import Path

# The repository's top folder.
TOP = Path(__file__).resolve().parent.parent

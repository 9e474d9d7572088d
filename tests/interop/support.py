import os
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TRACER = os.environ.get("TRACER", str(HERE.parents[1] / "target/debug/tracer"))
sys.path.append(str(HERE.parents[1] / "tools"))


def scratch(test):
    """An empty folder that is deleted when the test ends."""
    folder = tempfile.TemporaryDirectory()
    test.addCleanup(folder.cleanup)
    return Path(folder.name).resolve()

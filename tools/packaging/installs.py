"""Installs tracer in each of the ways that the manual gives, and runs demo, init and doctor outside the checkout."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tools import TOP
from tools.editor import ENV, git
from tools.packaging import dist

WAYS = ["archive", "path", "git"]


def require(condition: object, problem: str) -> None:
    if not condition:
        raise SystemExit(f"error: {problem}")


def install(way: str, folder: Path, debug_binary: Path | None) -> Path:
    """Returns the folder that holds the binary."""
    if way == "archive":
        shutil.unpack_archive(dist.build(debug_binary), folder)
        (unpacked,) = folder.iterdir()
        for name in ("LICENSE", "THIRD-PARTY-LICENSES", *(f"completions/{file}" for file in dist.COMPLETIONS.values())):
            require((unpacked / name).stat().st_size, f"the archive's {name} is empty")
        return unpacked
    # From git comes the last commit, and not the work tree.
    source = ["--path", str(TOP)] if way == "path" else ["--git", TOP.as_uri()]
    subprocess.run(
        ["cargo", "install", "--quiet", "--locked", "--root", folder, *source], cwd=folder.parent, check=True
    )
    return folder / "bin"


def try_out(binaries: Path, scratch: Path) -> None:
    project, home = scratch / "a project", scratch / "home"
    project.mkdir()
    home.mkdir()
    git(project, "init", "-q")
    environment = ENV | {"PATH": f"{binaries}{os.pathsep}{ENV['PATH']}", "HOME": str(home), "USERPROFILE": str(home)}
    program = shutil.which("tracer", path=binaries)
    require(program, f"there is no tracer in {binaries}")

    def tracer(*words: str) -> str:
        return subprocess.check_output([str(program), *words], cwd=project, env=environment, encoding="utf-8")

    require("observed: written by step_002" in tracer("demo", str(scratch / "demo")), "the demo did not find its bug")
    tracer("init")
    server = json.loads((project / ".cursor/mcp.json").read_text())["mcpServers"]["cursor-session-tracer"]
    require(server["command"] == "tracer", "init did not find tracer on PATH")
    require("No check failed" in tracer("doctor"), "doctor failed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=WAYS)
    parser.add_argument("--binary", type=Path, help="put this one into the archive, and make no release build")
    arguments = parser.parse_args()
    for way in [arguments.only] if arguments.only else WAYS:
        with tempfile.TemporaryDirectory() as scratch:
            try_out(install(way, Path(scratch, "installed"), arguments.binary), Path(scratch))
        print(f"{way}: demo, init and doctor work")


if __name__ == "__main__":
    main()

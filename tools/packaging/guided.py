"""Profile-guided optimisation: builds a binary that counts what it runs, and trains it."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tools import TOP
from tools.packaging.programs import output
from tools.packaging.training import train

# The one host on which the gain has been measured, and on which Rust links with lld.
GUIDED_HOST = "x86_64-unknown-linux-gnu"


def with_flags(flags: list[str]) -> dict[str, str]:
    """The environment in which cargo passes these to the compiler. They may have spaces."""
    return os.environ | {"CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags)}


def llvm_tool(name: str) -> Path:
    """Only those of the compiler's own LLVM read its files."""
    return Path(output("rustc", "--print", "target-libdir").strip(), "../bin", name)


def get_llvm_tools() -> bool:
    if not llvm_tool("llvm-profdata").exists() and (rustup := shutil.which("rustup")):
        subprocess.run([rustup, "component", "add", "llvm-tools"], cwd=TOP, check=False)
    return llvm_tool("llvm-profdata").exists()


def standard_functions() -> list[str]:
    """The standard library comes compiled, so it counts nothing. Every run needs much of it."""
    folder = Path(output("rustc", "--print", "target-libdir").strip())
    libraries = [file for name in ("std", "core", "alloc") for file in folder.glob(f"lib{name}-*.rlib")]
    return output(llvm_tool("llvm-nm"), "--quiet", "--defined-only", "--format=just-symbols", *libraries).split()


def guided_by_profile(host: str, target: Path, flags: list[str]) -> list[str]:
    """Returns the flags to add to `flags` for the real build."""
    if not get_llvm_tools():
        print(
            "warning: without rustup's llvm-tools, the binary is built with no profile, and is slower", file=sys.stderr
        )
        return []
    merger, folder = llvm_tool("llvm-profdata"), target / "profiling"
    counts, profile, order = folder / "counts", folder / "tracer.profdata", folder / "order.txt"
    build = ["cargo", "build", "--locked", "--release", "--target", host, "--target-dir", str(folder)]
    subprocess.run(build, cwd=TOP, env=with_flags([*flags, f"-Cprofile-generate={counts}"]), check=True)
    shutil.rmtree(counts, ignore_errors=True)
    # The functions in the order in which the work first needs them.
    functions = dict.fromkeys(standard_functions())
    with tempfile.TemporaryDirectory() as scratch:
        for _ in train(str(folder / host / "release/tracer"), Path(scratch).resolve()):
            output(merger, "merge", "--output", profile, counts)
            # A private function's name follows that of its module.
            functions |= {it.split(";")[-1]: None for it in output(merger, "show", "--covered", profile).split()}
    order.write_text("\n".join(functions))
    # Most of a hook's time goes to mapping the pages of its code, so the linker puts that code together.
    return [f"-Cprofile-use={profile}", f"-Clink-arg=-Wl,--symbol-ordering-file={order},--no-warn-symbol-ordering"]

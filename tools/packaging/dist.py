"""Builds all packages for this machine in target/dist/, from one binary, and prints their paths."""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tools import TOP
from tools.packaging import npm
from tools.packaging.guided import GUIDED_HOST, guided_by_profile, with_flags
from tools.packaging.notices import notices
from tools.packaging.programs import on_path, output, python_tool

COMPLETIONS = {"bash": "tracer.bash", "zsh": "_tracer", "fish": "tracer.fish", "powershell": "_tracer.ps1"}
COMPLETIONS |= {"elvish": "tracer.elv"}
# The wheel takes it from the top folder, by the pattern in pyproject.toml.
NOTICES = TOP / "LICENSE-THIRD-PARTY"
TEXTS = [TOP / "README.md", TOP / "LICENSE", NOTICES]
# Such a binary needs no library on the user's machine. On Linux it also starts sooner, and the hook starts often.
STATIC = {"linux": "-C target-feature=+crt-static -C relocation-model=static", "msvc": "-C target-feature=+crt-static"}
# Rust starts git by a slower `fork` unless this function is there, and a static link would leave it out.
STATIC["linux"] += " -C link-arg=-Wl,--undefined=posix_spawn_file_actions_addchdir_np"


@dataclass
class Packages:
    archive: Path
    wheel: Path
    npm: list[Path]
    extension: Path

    def files(self) -> list[Path]:
        return [self.archive, self.wheel, *self.npm, self.extension]


def wheel_and_binary(host: str, target: Path, into: Path, is_trial: bool) -> tuple[Path, Path]:
    """maturin has cargo build the binary, and the other packages take that one."""
    command = [python_tool("maturin"), "build", "--locked", "--out", str(into)]
    if is_trial:
        command += ["--profile", "dev", "--compression-method", "stored", "--auditwheel", "skip"]
        folder, environment = target / "debug", dict(os.environ)
    else:
        # Without a target, these flags would also be given to the macros, which cannot be static.
        command += ["--release", "--target", host, *(["--compatibility", "manylinux2014"] if "linux" in host else [])]
        flags = " ".join(STATIC.get(part, "") for part in host.split("-")).split()
        flags += guided_by_profile(host, target, flags) if host == GUIDED_HOST else []
        folder, environment = target / host / "release", with_flags(flags)
    subprocess.run(command, cwd=TOP, env=environment, check=True)
    (wheel,) = into.glob("*.whl")
    return wheel, folder / ("tracer.exe" if os.name == "nt" else "tracer")


def archive(name: str, binary: Path, into: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        (folder / "completions").mkdir(parents=True)
        for file in (binary, TOP / "README.md", TOP / "LICENSE"):
            shutil.copy(file, folder)
        shutil.copy(NOTICES, folder / "THIRD-PARTY-LICENSES")
        shutil.copytree(TOP / "docs", folder / "docs")
        for shell, script in COMPLETIONS.items():
            (folder / "completions" / script).write_bytes(output(binary, "completions", shell).encode())
        return Path(shutil.make_archive(str(into / name), "zip" if os.name == "nt" else "gztar", scratch, name))


def extension(version: str, into: Path) -> Path:
    folder = TOP / "editors/vscode"
    if not (folder / "node_modules").exists():
        subprocess.run([on_path("npm"), "ci", "--omit=dev", "--ignore-scripts"], cwd=folder, check=True)
    subprocess.run([on_path("npm"), "run", "--silent", "package"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return Path(shutil.copy(folder / "tracer.vsix", into / f"tracer-{version}.vsix"))


def build(is_trial: bool = False) -> Packages:
    host = output("rustc", "--print", "host-tuple").strip()
    metadata = json.loads(output("cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", host))
    (crate,) = (package for package in metadata["packages"] if package["id"] == metadata["resolve"]["root"])
    target = Path(metadata["target_directory"])
    into = target / ("dist-trial" if is_trial else "dist")
    shutil.rmtree(into, ignore_errors=True)
    NOTICES.write_bytes(notices(metadata["packages"], holds_glibc="linux" in host).encode())
    wheel, binary = wheel_and_binary(host, target, into, is_trial)
    packages = Packages(
        archive(f"tracer-{crate['version']}-{host}", binary, into),
        wheel,
        npm.packages(crate, host, binary, TEXTS, into),
        extension(crate["version"], into),
    )
    for file in packages.files():
        checksum = f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"
        file.with_name(f"{file.name}.sha256").write_bytes(checksum.encode())
    return packages


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--trial", action="store_true", help="pack the debug binary, in target/dist-trial/")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    add_options(options)
    print(*build(options.parse_args().trial).files(), sep="\n")

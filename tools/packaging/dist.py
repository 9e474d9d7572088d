"""Builds the release archive for this machine in target/dist/, and prints its path."""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from tools import TOP
from tools.editor import Json

COMPLETIONS = {"bash": "tracer.bash", "zsh": "_tracer", "fish": "tracer.fish", "powershell": "_tracer.ps1"}
COMPLETIONS |= {"elvish": "tracer.elv"}
LICENCE_STARTS = ("LICENSE", "LICENCE", "COPYING", "NOTICE", "UNLICENSE")


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=TOP, encoding="utf-8")


def licence_texts(package: Json) -> list[str]:
    folder = Path(package["manifest_path"]).parent
    files = [
        file for file in sorted(folder.iterdir()) if file.is_file() and file.name.upper().startswith(LICENCE_STARTS)
    ]
    return [file.read_text(encoding="utf-8", errors="replace").strip() for file in files]


def swagger_ui_texts(package: Json) -> list[str]:
    (packed,) = Path(package["manifest_path"]).parent.glob("res/*.zip")
    with zipfile.ZipFile(packed) as archive:
        wanted = ("LICENSE", "NOTICE", "dist/swagger-ui-bundle.js.LICENSE.txt")
        return [archive.read(name).decode().strip() for name in archive.namelist() if name.split("/", 1)[1] in wanted]


def notices(packages: list[Json]) -> str:
    """The licences of what is compiled into the binary, each text once."""
    tree = output("cargo", "tree", "--locked", "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    users: dict[str, list[str]] = {}
    for package in packages:
        if package["name"] == "utoipa-swagger-ui-vendored":
            name, texts = "Swagger UI", swagger_ui_texts(package)
        elif package["source"] and (package["name"], f"v{package['version']}") in linked:
            name = f"{package['name']} {package['version']}"
            texts = licence_texts(package) or [f"Licensed under {package['license']}. See {package['repository']}."]
        else:
            continue
        for text in texts:
            users.setdefault(text, []).append(name)
    return "".join(f"{'=' * 79}\n{', '.join(names)}\n\n{text}\n\n" for text, names in users.items())


def build(debug_binary: Path | None = None) -> Path:
    if not debug_binary:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=TOP, check=True)
    host = output("rustc", "--print", "host-tuple").strip()
    metadata = json.loads(output("cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", host))
    target = Path(metadata["target_directory"])
    binary = debug_binary or target / "release" / ("tracer.exe" if os.name == "nt" else "tracer")
    name = f"tracer-{output(binary, '--version').split()[-1]}-{host}"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        (folder / "completions").mkdir(parents=True)
        for file in (binary, TOP / "LICENSE", TOP / "README.md"):
            shutil.copy(file, folder)
        shutil.copytree(TOP / "docs", folder / "docs")
        (folder / "THIRD-PARTY-LICENSES").write_bytes(notices(metadata["packages"]).encode())
        for shell, script in COMPLETIONS.items():
            (folder / "completions" / script).write_bytes(output(binary, "completions", shell).encode())
        kind = "zip" if os.name == "nt" else "gztar"
        archive = Path(shutil.make_archive(str(target / "dist" / name), kind, scratch, name))
    checksum = f"{hashlib.sha256(archive.read_bytes()).hexdigest()}  {archive.name}\n"
    archive.with_name(f"{archive.name}.sha256").write_bytes(checksum.encode())
    return archive


if __name__ == "__main__":
    print(build())

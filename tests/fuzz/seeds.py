#!/usr/bin/env python3
"""Writes a first corpus and a dictionary for each target, from this repository's own examples."""

import json
import re
import subprocess
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
CAPTURED = TOP / "tests/hook/captured"
STRING = re.compile(r'r#"(.*?)"#|"((?:[^"\\\n]|\\.)*)"')
SESSION = json.dumps({"content": [{"text": json.dumps({"session_id": "a1b2c3d4", "step_id": "step_001"})}]})
EDIT = {"file_path": "pay.py", "old_string": "pass", "new_string": "def status(order):"}
PATCH = {"structuredPatch": [{"newStart": 1, "lines": ["-pass", "+def charge(order):", " "]}]}
PAYLOADS: list[tuple[str, dict[str, object]]] = [
    ("beforeSubmitPrompt", {"prompt": "Use TOKEN=abc\n```\ncode\n```"}),
    ("afterFileEdit", {"file_path": "pay.py", "edits": [EDIT, {"old_string": "get", "new_string": "post"}]}),
    ("postToolUse", {"tool_name": "Write", "tool_input": {"path": "pay.py", "content": "a\n"}, "tool_use_id": "1"}),
    ("postToolUse", {"tool_name": "ApplyPatch", "tool_input": "*** Add File: pay.py\n*** Delete File: a"}),
    ("postToolUse", {"tool_name": "Shell", "tool_input": {"command": "echo 'a' > b; cat <<E\nx\nE\nrm a && pytest"}}),
    ("afterMCPExecution", {"tool_name": "append_trace", "tool_input": "{}", "result_json": SESSION}),
    ("afterAgentThought", {"text": "Hm", "model": "a", "transcript_path": "/agent-transcripts/a/subagents/b"}),
    ("stop", {"status": "completed", "input_tokens": 5, "output_tokens": "1,000"}),
    ("PostToolUse", {"tool_name": "Edit", "tool_input": EDIT, "tool_response": PATCH}),
    ("PostToolUse", {"tool_name": "mcp__a__start_trace", "tool_response": json.loads(SESSION)}),
    ("Stop", {"transcript_path": "missing"}),
]
GIT_COMMANDS = [
    "blame --incremental -L 1,20 Cargo.toml",
    "diff-tree -r --raw -z -M --patch --unified=0 --root --no-commit-id HEAD",
    "ls-tree -l -z HEAD",
    "for-each-ref --format=%(refname)%20%(objectname) --count=3",
    "check-attr -z text -- Cargo.toml",
]
# Where each target's words, and the examples in its tests, are written down.
SOURCES = {
    "hook": "crates/hosts/src/*/*.rs",
    "pulled": "tests/fixtures/*/shared/*/*/*",
    "stack_trace": "crates/insight/src/why/frames/*.rs",
    "git_output": "crates/git/src/[bop]*.rs",
    "redactor": "crates/store/src/redact/*.rs",
    "command_line": "crates/shell/src/**/*.rs",
    "transcript": "crates/hosts/src/*/transcript.rs",
}


def strings(target: str) -> list[str]:
    found = (match for file in TOP.glob(SOURCES[target]) for match in STRING.finditer(file.read_text()))
    return sorted({match[1] or (match[2] or "").replace('\\"', '"').replace("\\n", "\n") for match in found} - {""})


def in_order(folder: Path) -> list[Path]:
    """Images come before the records that name them."""
    return sorted(folder.iterdir(), key=lambda file: file.name != "images")


def seeds(target: str) -> list[bytes]:
    if target == "hook":
        lines = [json.dumps({"hook_event_name": event} | fields).encode() for event, fields in PAYLOADS]
        captured = [line for file in CAPTURED.glob("*.jsonl") for line in file.read_bytes().splitlines()]
        lines += [line for line in captured if b"hook_event_name" in line]
        return [*lines, b"\n".join(lines[:8]), lines[0].decode().encode("utf-16")]
    if target == "transcript":
        transcripts = [file.read_bytes().splitlines(keepends=True) for file in CAPTURED.glob("*.transcript.jsonl")]
        return [b"".join(lines[start : start + 6]) for lines in transcripts for start in range(0, len(lines), 3)]
    if target == "pulled":
        return [
            b"\0".join(f"{'/'.join(file.parts[-3:])}\n".encode() + file.read_bytes() for file in in_order(folder))
            for folder in TOP.glob("tests/fixtures/*/shared/*/*")
        ]
    examples = [text.encode() for text in strings(target)]
    if target == "command_line":
        examples += [b"./check\0" + file.read_bytes() for file in TOP.glob("crates/shell/src/tests/samples/*")]
    if target == "redactor":
        examples += [
            line for file in TOP.glob("crates/store/src/redact/corpus/*") for line in file.read_bytes().splitlines()
        ]
    if target == "git_output":
        examples += [subprocess.check_output(["git", *command.split()], cwd=TOP) for command in GIT_COMMANDS]
    return examples


def main() -> None:
    for target in SOURCES:
        folder = TOP / "tests/fuzz/corpus" / target
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds(target)):
            (folder / f"seed-{number}").write_bytes(seed)
        words = [word.encode() for word in strings(target) if len(word) <= 30]
        escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in words)
        folder.with_suffix(".dict").write_text("".join(f'"{word}"\n' for word in escaped))


if __name__ == "__main__":
    main()

"""Replays Claude Code's transcripts as hook events, and counts the audit's warnings about tests.

Each transcript becomes one session that ends as completed. Its commands are not run, so sweeps are off. Edited
files are rebuilt from the transcript.
"""

import argparse
import collections
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tools.editor import ENV, Json, Server

KINDS = ("tests_weakened", "failing_at_end", "untested_change")


def entries(transcript: Path) -> Iterator[tuple[Json, str | None]]:
    """Each message, with the id of the subagent that it is from."""
    for line in transcript.read_text(errors="replace").split("\n"):
        try:
            entry = json.loads(line)
        except json.JSONDecodeError:
            continue
        progress = entry.get("data", {})
        if progress.get("type") == "agent_progress":
            yield progress["message"], progress.get("agentId")
        else:
            yield entry, None


def tool_calls(transcript: Path) -> Iterator[Json]:
    """The fields of each finished call's payload."""
    calls = {}
    for entry, agent in entries(transcript):
        content = entry.get("message", {}).get("content")
        for block in content if isinstance(content, list) else []:
            if block["type"] == "tool_use":
                calls[block["id"]] = {
                    "tool_use_id": block["id"],
                    "tool_name": block["name"],
                    "tool_input": block["input"],
                }
            elif block["type"] == "tool_result" and (call := calls.pop(block["tool_use_id"], None)):
                text, call["agent_id"] = str(block.get("content", "")), agent
                if not block.get("is_error"):
                    response = entry.get("toolUseResult") or {"stdout": text}
                    yield call | {"hook_event_name": "PostToolUse", "tool_response": response}
                # A call that the user refused never ran, and fires no hook.
                elif text.startswith("Exit code"):
                    interrupted = "[Request interrupted" in text
                    yield call | {"hook_event_name": "PostToolUseFailure", "error": text, "is_interrupt": interrupted}


def apply_edit(call: Json, file: Path) -> None:
    given, original = call["tool_input"], call["tool_response"].get("originalFile")
    text = given.get("content")
    if text is None:
        original = original or (file.read_text() if file.exists() else given["old_string"])
        text = original.replace(given["old_string"], given["new_string"], -1 if given.get("replace_all") else 1)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, errors="replace")


def replay(tracer: str, transcript: Path, root: Path) -> Json:
    """Returns the session's audit."""
    (root / ".cursor/traces").mkdir(parents=True)
    (root / ".cursor/tracer.json").write_text('{"sweep": false}')
    then = next((entry["cwd"] for entry, _ in entries(transcript) if "cwd" in entry), "")
    server = Server([tracer, "mcp"], root)

    def hook(fields: Json) -> None:
        payload = json.dumps({"session_id": transcript.stem, "cwd": str(root)} | fields).encode()
        subprocess.run([tracer, "hook"], cwd=root, env=ENV, input=payload, capture_output=True, check=True)

    def call_tracer(tool: str, **arguments: object) -> Json:
        answer: Json = server.call(tool, **arguments)
        call = {"tool_name": f"mcp__tracer__{tool}", "tool_input": arguments, "tool_response": json.dumps(answer)}
        hook({"hook_event_name": "PostToolUse"} | call)
        return answer

    session = call_tracer("start_trace", task_description=transcript.stem)["session_id"]
    for call in tool_calls(transcript):
        path = call["tool_input"].get("file_path", "")
        if call["tool_name"] in ("Edit", "Write") and path.startswith(f"{then}/") and "/../" not in path:
            call["tool_input"]["file_path"] = str(root) + path.removeprefix(then)
            apply_edit(call, Path(call["tool_input"]["file_path"]))
            hook(call)
        elif call["tool_name"] == "Bash":
            hook(call)
        elif call["tool_name"] == "Task":
            hook({"hook_event_name": "SubagentStop", "agent_id": call["tool_use_id"]})
    call_tracer("end_trace", session_id=session, outcome="completed")
    server.close()
    return dict(json.loads(subprocess.check_output([tracer, "audit", "--json"], cwd=root, env=ENV)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tracer", type=Path)
    parser.add_argument("transcripts", type=Path, nargs="+", help="one .jsonl file for each conversation")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="leave each conversation's store in this new folder"
    )
    args = parser.parse_args()
    counts: collections.Counter[tuple[str, str]] = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for transcript in args.transcripts:
            audit = replay(
                str(args.tracer.resolve()), transcript, (args.keep or Path(scratch)).resolve() / transcript.stem
            )
            for finding in (finding for finding in audit["findings"] if finding["kind"] in KINDS):
                counts[finding["kind"], finding["severity"]] += 1
                print(transcript.stem, finding["severity"], finding["kind"], finding["message"])
    for (kind, severity), number in sorted(counts.items()):
        print(f"{kind}, {severity}: {number} in {len(args.transcripts)} conversations")


if __name__ == "__main__":
    main()

"""Records, in the folder given, a branch whose every stored field holds markup."""

import subprocess
import sys
from pathlib import Path

from tests.interop.support import TRACER
from tools.editor import Chat, Server, commit, git

MARKUP = "<img src=x onerror=alert(1)></script><b>"
PATH = "<img src=x onerror=alert(1)>&a#?.py"

root = Path(sys.argv[1])
git(root, "init", "-q", "-b", "main")
(root / PATH).write_text("first = 1\nsecond = 2\nguard(second)\nlast = 3\n")
commit(root, f"base {MARKUP}")
git(root, "switch", "-qc", "<b>branch")
server = Server([TRACER, "mcp"], root)
chat = Chat(TRACER, root, server)
chat.prompt(f"prompt {MARKUP}")
session = chat.start(f"task {MARKUP}", [PATH])
chat.step(f"root {MARKUP}", type="decision")
chat.call(
    "append_trace", session_id=session, type=MARKUP, reason=f"child {MARKUP}", notes=MARKUP, files_modified=[PATH]
)
chat.edit(PATH, "first = 1\n", f"first = 1\ncode = '{MARKUP}'\n")
chat.edit(PATH, "guard(second)\n", "")
chat.hook("afterAgentThought", "", text=f"thought {MARKUP}")
chat.write("<b>.txt", MARKUP)
chat.shell(f"pytest '{MARKUP}'", ok=False)
chat.call("append_trace", session_id=session, type="constructor", reason="lost", parent_step_id=MARKUP)
chat.hook("stop", "", model=MARKUP, input_tokens=1200, output_tokens=34)
commit(root, f"work {MARKUP}")
server.close()
subprocess.run([TRACER, "mark", f"{session}/2", "--note", f"broke {MARKUP}"], cwd=root, check=True, capture_output=True)
print(session)

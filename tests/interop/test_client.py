import json
import subprocess
import unittest

from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client

from tests.interop.support import TRACER, scratch


class PythonClient(unittest.IsolatedAsyncioTestCase):
    async def record_session(self, client, root):
        async def call(tool, **arguments):
            return json.loads((await client.call_tool(tool, arguments)).content[0].text)

        self.assertEqual(len((await client.list_tools()).tools), 4)
        session = (await call("start_trace", task_description="Größe 🚀"))["session_id"]
        await call("append_trace", session_id=session, type="decision", reason="令牌已过期", files_read=None)
        ended = await call("end_trace", session_id=session, outcome="partial", cost_usd=0.5)
        trace = json.loads((root / ended["trace_file_path"]).read_bytes())
        self.assertEqual([step["reason"] for step in trace["events"]], ["令牌已过期"])
        self.assertEqual(trace["session"]["cursor_stats"]["cost_usd"], 0.5)

    async def test_records_a_session_over_stdio(self):
        for mode in ("auto", "legacy"):
            root = scratch(self)
            server = StdioServerParameters(command=TRACER, args=["mcp", "--root", str(root)])
            async with Client(server, mode=mode) as client:
                await self.record_session(client, root)

    async def test_records_a_session_over_http(self):
        root = scratch(self)
        command = [TRACER, "serve", "--port", "0", "--root", root]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                url = server.stdout.readline().strip()
                for transport, mode in ((f"{url}/mcp", "auto"), (sse_client(f"{url}/sse"), "legacy")):
                    async with Client(transport, mode=mode) as client:
                        await self.record_session(client, root)
            finally:
                server.kill()

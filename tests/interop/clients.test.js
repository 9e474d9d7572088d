import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Client, SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport as SdkSse } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport as SdkHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StdioClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import Ajv from "ajv/dist/2020.js";

import { TRACER, scratch, serve } from "./support.js";

const info = { name: "interop", version: "1" };
const stateless = { versionNegotiation: { mode: { pin: "2026-07-28" } } };
const schema = JSON.parse(readFileSync(new URL("../../docs/trace.schema.json", import.meta.url)));
const fitsSchema = new Ajv({ validateFormats: false, allowUnionTypes: true }).compile(schema);

async function recordSession(client, root) {
  const call = async (name, args) => JSON.parse((await client.callTool({ name, arguments: args })).content[0].text);
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map((tool) => tool.name),
    ["start_trace", "append_trace", "end_trace", "recall"],
  );
  const { session_id } = await call("start_trace", { task_description: "Größe 🚀", files_in_scope: ["a.js"] });
  await call("append_trace", { session_id, type: "decision", reason: "cut 🚀".slice(0, 5) });
  await call("append_trace", { session_id, type: "file_modify", reason: "because", files_modified: ["a.js"] });
  assert.match((await call("append_trace", { session_id, type: "decision", reason: " " })).error, /reason/);
  const ended = await call("end_trace", { session_id, outcome: "completed", tokens_in: 12 });
  assert.equal((await call("recall", { query: "because" })).decisions[0].step_id, "step_002");

  const trace = JSON.parse(readFileSync(join(root, ended.trace_file_path)));
  assert.deepEqual(
    trace.events.map((step) => step.reason),
    ["cut \ufffd", "because"],
  );
  assert.ok(fitsSchema(trace), JSON.stringify(fitsSchema.errors));
  assert.ok(!fitsSchema({ ...trace, events: [{ reason: 1 }] }));
}

for (const [name, makeClient, Transport] of [
  ["@modelcontextprotocol/sdk", () => new SdkClient(info), SdkTransport],
  ["@modelcontextprotocol/client", () => new Client(info), StdioClientTransport],
  ["@modelcontextprotocol/client on 2026-07-28", () => new Client(info, stateless), StdioClientTransport],
]) {
  test(`${name} records a session over stdio`, async (t) => {
    const [root, client] = [scratch(), makeClient()];
    await client.connect(new Transport({ command: TRACER, args: ["mcp", "--root", root] }));
    t.after(() => client.close());
    await recordSession(client, root);
  });
}

for (const [name, makeClient, Transport, route] of [
  ["@modelcontextprotocol/sdk", () => new SdkClient(info), SdkHttp, "/mcp"],
  ["@modelcontextprotocol/sdk", () => new SdkClient(info), SdkSse, "/sse"],
  ["@modelcontextprotocol/client", () => new Client(info), SSEClientTransport, "/sse"],
  [
    "@modelcontextprotocol/client on 2026-07-28",
    () => new Client(info, stateless),
    StreamableHTTPClientTransport,
    "/mcp",
  ],
]) {
  test(`${name} records a session over ${route}`, async (t) => {
    const [root, client] = [scratch(), makeClient()];
    t.after(() => client.close());
    await client.connect(new Transport(new URL((await serve(t, root)) + route)));
    await recordSession(client, root);
  });
}

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const TRACER = process.env.TRACER ?? fileURLToPath(new URL("../../target/debug/tracer", import.meta.url));

/** An empty project that is deleted when the test ends. */
export function scratch(test) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tracer-interop-")));
  test.after(() => rmSync(root, { recursive: true, force: true }));
  return root;
}

export function tracer(root, ...words) {
  return execFileSync(TRACER, ["--root", root, ...words], { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

/** Runs `tracer serve` until the test ends, and returns its address. */
export async function serve(test, root) {
  const server = spawn(TRACER, ["serve", "--port", "0", "--root", root], { stdio: ["ignore", "pipe", "ignore"] });
  test.after(() => server.kill());
  return String((await once(server.stdout, "data"))[0]).trim();
}

import { execFileSync } from "node:child_process";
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

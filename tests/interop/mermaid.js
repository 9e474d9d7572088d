import { JSDOM } from "jsdom";

const { window } = new JSDOM();
Object.assign(globalThis, { window, document: window.document });
const { default: mermaid } = await import("mermaid");

/** What Mermaid's own parser makes of a flowchart: its edges, and each node's lines as a reader sees them. */
export async function parseFlowchart(text) {
  await mermaid.parse(text);
  const { db } = await mermaid.mermaidAPI.getDiagramFromText(text);
  const shown = (line) => line.replace(/ﬂ°°(\d+)¶ß/g, (_, code) => String.fromCodePoint(code));
  const nodes = [...db.getVertices()].map(([id, node]) => [
    id,
    { shape: node.type, lines: node.text.split(/<br\/?>/).map(shown) },
  ]);
  return { nodes: new Map(nodes), edges: db.getEdges() };
}

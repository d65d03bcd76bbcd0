// Lays out the systems of a stage. Each connected part is a drawing of its own, and the drawings wrap like words.

const NODE_HEIGHT = 28;
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/**
 * @typedef {{ x: number, y: number, width: number, height: number }} Box its centre and its size
 * @typedef {object} Drawing
 * @property {number} width
 * @property {number} height
 * @property {(Box & { at: number })[]} nodes
 * @property {Box[]} runs
 * @property {(Arrow & { to: number, label: string, x: number, y: number, path: string })[]} arrows
 */

/**
 * @param {string} text
 * @param {number} size
 */
function measure(text, size) {
  ruler.font = `${size}px ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(ruler.measureText(text).width);
}

/**
 * Groups the systems that arrows or a fused run join.
 * @param {System[]} systems
 * @param {number[]} members
 */
function connected(systems, members) {
  const graph = new dagre.graphlib.Graph();
  const runs = new Map();
  for (const at of members) {
    const { after, run } = systems[at];
    graph.setNode(String(at));
    const joined = [...after.map((it) => it.system), runs.get(run)].filter((it) => graph.hasNode(String(it)));
    for (const other of joined) graph.setEdge(String(other), String(at));
    if (run !== null) runs.set(run, at);
  }
  const parts = dagre.graphlib.alg.components(graph).map((part) => part.map(Number).sort((a, b) => a - b));
  return parts.sort((a, b) => a[0] - b[0]);
}

/** @param {{ x: number, y: number }[]} points */
function curve([first, ...rest]) {
  const last = /** @type {typeof first} */ (rest.at(-1));
  const bends = rest
    .slice(0, -1)
    .map(({ x, y }, at) => `Q${x} ${y} ${(x + rest[at + 1].x) / 2} ${(y + rest[at + 1].y) / 2}`);
  return `M${first.x} ${first.y}${bends.join("")}L${last.x} ${last.y}`;
}

/**
 * @param {System[]} systems
 * @param {number[]} part
 * @param {"LR" | "TB"} rankdir
 * @returns {Drawing}
 */
function draw(systems, part, rankdir) {
  const graph = new dagre.graphlib.Graph({ compound: true });
  graph.setGraph({ rankdir, nodesep: 14, edgesep: 12, ranksep: rankdir === "LR" ? 36 : 26, marginx: 3, marginy: 3 });
  const runs = new Set(part.flatMap((at) => (systems[at].run === null ? [] : [`run ${systems[at].run}`])));
  for (const run of runs) graph.setNode(run, {});
  for (const at of part) {
    const { title, run } = systems[at];
    graph.setNode(String(at), { width: Math.min(measure(title, 13), 380) + 24, height: NODE_HEIGHT });
    if (run !== null) graph.setParent(String(at), `run ${run}`);
  }
  const arrows = part.flatMap((to) =>
    systems[to].after
      .filter((it) => part.includes(it.system))
      .map((it) => ({ ...it, to, label: it.about ?? it.reason })),
  );
  for (const { system, to, label } of arrows) {
    graph.setEdge(String(system), String(to), { width: measure(label, 11), height: 14, labelpos: "c" });
  }
  dagre.layout(graph);
  return {
    width: graph.graph().width,
    height: graph.graph().height,
    nodes: part.map((at) => ({ ...graph.node(String(at)), at })),
    runs: [...runs].map((run) => graph.node(run)),
    arrows: arrows.map((arrow) => {
      const { x, y, points } = graph.edge(String(arrow.system), String(arrow.to));
      return { ...arrow, x, y, path: curve(points) };
    }),
  };
}

/**
 * A part runs from left to right if it fits, and otherwise in the direction that is narrower.
 * @param {System[]} systems
 * @param {number[]} members in ascending order
 * @param {number} width
 */
export function layOut(systems, members, width) {
  return connected(systems, members).map((part) => {
    const across = draw(systems, part, "LR");
    const down = across.width > width ? draw(systems, part, "TB") : across;
    return down.width < across.width ? down : across;
  });
}

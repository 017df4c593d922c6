import type { Word } from './candidates.js';

const WINDOW = 10;
const DAMPING = 0.85;
const ITERATIONS = 8;

interface Vertex {
  neighbours: Vertex[];
  restart: number;
  rank: number;
  /** What it passes to each neighbour in this round. */
  outflow: number;
}

/** PositionRank: PageRank over stems that occur near one another, restarting more often at the early ones. */
export function rankStems(words: Word[]): Map<string, number> {
  const vertices = new Map<string, Vertex>();
  const recent: { vertex: Vertex; position: number }[] = [];
  for (const { stem, position } of words) {
    const vertex = vertices.get(stem) ?? { neighbours: [], restart: 0, rank: 0, outflow: 0 };
    vertices.set(stem, vertex);
    vertex.rank = vertex.restart += 1 / (position + 1);
    while (recent[0] && position - recent[0].position >= WINDOW) recent.shift();
    for (const near of recent) {
      if (near.vertex === vertex) continue;
      near.vertex.neighbours.push(vertex);
      vertex.neighbours.push(near.vertex);
    }
    recent.push({ vertex, position });
  }
  const all = [...vertices.values()];
  for (let round = 0; round < ITERATIONS; round++) {
    for (const vertex of all) vertex.outflow = vertex.rank / vertex.neighbours.length;
    for (const vertex of all) {
      let received = 0;
      for (const { outflow } of vertex.neighbours) received += outflow;
      vertex.rank = (1 - DAMPING) * vertex.restart + DAMPING * received;
    }
  }
  return new Map([...vertices].map(([stem, { rank }]) => [stem, rank]));
}

import type { Candidate, Word } from './candidates.js';

const WINDOW = 10;
const DAMPING = 0.85;
const ROUNDS = 20;

/** PositionRank: PageRank over stems that occur near one another, restarting more often at the early ones. */
export function rankStems(words: Word[]): Map<string, number> {
  const ids = new Map<string, number>();
  const nodes = words.map(({ stem }) => ids.get(stem) ?? ids.set(stem, ids.size).size - 1);
  const restart = new Float64Array(ids.size);
  const degree = new Float64Array(ids.size);
  const edges: number[] = [];
  words.forEach(({ position }, i) => {
    const a = nodes[i]!;
    restart[a]! += 1 / (position + 1);
    for (let j = i + 1; j < words.length && words[j]!.position - position < WINDOW; j++) {
      const b = nodes[j]!;
      if (a === b) continue;
      edges.push(a, b);
      degree[a]!++;
      degree[b]!++;
    }
  });
  const total = restart.reduce((sum, weight) => sum + weight, 0);
  let rank = restart.map((weight) => weight / total);
  for (let round = 0; round < ROUNDS; round++) {
    const next = restart.map((weight) => ((1 - DAMPING) * weight) / total);
    for (let e = 0; e < edges.length; e += 2) {
      const a = edges[e]!;
      const b = edges[e + 1]!;
      next[a]! += (DAMPING * rank[b]!) / degree[b]!;
      next[b]! += (DAMPING * rank[a]!) / degree[a]!;
    }
    rank = next;
  }
  return new Map([...ids].map(([stem, id]) => [stem, rank[id]!]));
}

export function rankPhrases(candidates: Candidate[]): { words: Candidate; score: number }[] {
  const ranks = rankStems(candidates.flat());
  const phrases = new Map<string, { words: Candidate; count: number }>();
  for (const words of candidates) {
    const key = words.map(({ stem }) => stem).join(' ');
    const phrase = phrases.get(key) ?? { words, count: 0 };
    phrase.count++;
    phrases.set(key, phrase);
  }
  return [...phrases.values()]
    .map(({ words, count }) => ({
      words,
      score:
        (words.reduce((sum, { stem }) => sum + (ranks.get(stem) ?? 0), 0) *
          (1 + Math.log(count)) *
          (words.length === 1 ? 0.4 : 1)) /
        (1 + (words[0]?.position ?? 0) / 400),
    }))
    .sort((a, b) => b.score - a.score);
}

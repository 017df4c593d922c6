// The one evaluator of the query language. FTS5 finds the words, in the index or in a table of a few entries.
import { intersect, type Ranges, subtract, union } from '../../../platform/primitives/ranges.js';
import { parse, type Phrase, type Syntax } from './parse.js';
import type { Period } from './periods.js';

/** A part of a query that FTS5 answers by itself. */
export interface SearchTerms {
  kind: 'terms';
  /** For FTS5's MATCH. All of the user's text in it is inside quotes. */
  expression: string;
  hasPrefix: boolean;
  /** Whether it can match in the content, and not only in the short fields. */
  readsContent: boolean;
  tokens: number;
  /** How deep the parentheses of `expression` are nested. */
  depth: number;
}

export type SearchQuery =
  | SearchTerms
  | ({ kind: 'period' } & Period)
  | { kind: 'not'; part: SearchQuery }
  | { kind: 'and' | 'or'; parts: SearchQuery[] };

/** The entries that a query is evaluated on, as ranges of ids. */
export interface Candidates {
  all(): Ranges;
  withTerms(terms: SearchTerms): Ranges;
  datedIn(period: Period): Ranges;
}

/** The parser of FTS5 has a stack of 100, and takes three for each parenthesis. Deeper parts are asked for separately. */
const MAX_DEPTH = 24;
const NOTHING: SearchQuery = { kind: 'or', parts: [] };

/** Throws `Invalid` for a query past the limits. One with no word and no date matches nothing. */
export function compileQuery(q: string, now = Date.now()): SearchQuery {
  const syntax = parse(q, now);
  return syntax ? compile(syntax) : NOTHING;
}

export function matchesNothing(query: SearchQuery): boolean {
  return query === NOTHING;
}

export function evaluate(query: SearchQuery, candidates: Candidates): Ranges {
  switch (query.kind) {
    case 'terms':
      return candidates.withTerms(query);
    case 'period':
      return candidates.datedIn(query);
    case 'not':
      return subtract(candidates.all(), evaluate(query.part, candidates));
    case 'and':
      return query.parts.map((part) => evaluate(part, candidates)).reduce(intersect);
    case 'or':
      return query.parts.map((part) => evaluate(part, candidates)).reduce(union, []);
  }
}

/** All that `evaluate` will ask `withTerms` for. */
export function termsIn(query: SearchQuery): SearchTerms[] {
  if (query.kind === 'terms') return [query];
  if (query.kind === 'not') return termsIn(query.part);
  return query.kind === 'period' ? [] : query.parts.flatMap(termsIn);
}

/** Leaves as much as possible to FTS5, so a usual query without dates is one `SearchTerms`, or the negation of one. */
function compile(syntax: Syntax): SearchQuery {
  if (syntax.kind === 'phrase') return termsOf(syntax);
  if (syntax.kind === 'period') return syntax;
  if (syntax.kind === 'not') return not(compile(syntax.part));
  const [plain, negated, others]: [SearchTerms[], SearchTerms[], SearchQuery[]] = [[], [], []];
  for (const part of syntax.parts.map(compile)) {
    const inner = part.kind === 'not' ? part.part : part;
    if (inner.kind === 'terms' && inner.depth < MAX_DEPTH) (inner === part ? plain : negated).push(inner);
    else others.push(part);
  }
  if (plain.length + negated.length === 0) return { kind: syntax.kind, parts: others };
  // FTS5 has only "a NOT b". By De Morgan's law, "a or not b" is the negation of "b NOT a".
  const words = syntax.kind === 'and' ? allBut(plain, negated) : not(allBut(negated, plain));
  return others.length > 0 ? { kind: syntax.kind, parts: [words, ...others] } : words;
}

function allBut(wanted: SearchTerms[], unwanted: SearchTerms[]): SearchQuery {
  if (unwanted.length === 0) return combine('AND', wanted);
  if (wanted.length === 0) return not(combine('OR', unwanted));
  return combine('NOT', [combine('AND', wanted), combine('OR', unwanted)]);
}

function combine(operator: 'AND' | 'OR' | 'NOT', parts: SearchTerms[]): SearchTerms {
  const expressions = parts.map(({ expression }) => expression);
  const distinct = operator === 'NOT' ? expressions : [...new Set(expressions)];
  return {
    kind: 'terms',
    expression: distinct.length > 1 ? `(${distinct.join(` ${operator} `)})` : distinct.join(),
    hasPrefix: parts.some(({ hasPrefix }) => hasPrefix),
    readsContent: parts.some(({ readsContent }) => readsContent),
    tokens: parts.reduce((sum, { tokens }) => sum + tokens, 0),
    depth: 1 + Math.max(...parts.map(({ depth }) => depth)),
  };
}

function not(query: SearchQuery): SearchQuery {
  return query.kind === 'not' ? query.part : { kind: 'not', part: query };
}

function termsOf({ tokens, field, isPrefix }: Phrase): SearchTerms {
  const expression = `${field === 'title' ? 'title:' : ''}"${tokens.join(' ')}"${isPrefix ? '*' : ''}`;
  return { kind: 'terms', expression, hasPrefix: isPrefix, readsContent: !field, tokens: tokens.length, depth: 0 };
}

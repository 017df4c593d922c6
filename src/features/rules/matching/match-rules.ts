// Runs in worker threads, since users' queries and patterns may be costly.
import { RE2JS, RE2JSException } from 're2js';
import { includes, intersect, type Ranges, rangesOf } from '../../../platform/primitives/ranges.js';
import type { EntryText } from '../../feeds/entries/entry-text.queries.js';
import {
  compileQuery,
  matchEntries,
  type SearchQuery,
  termsIn,
  wordsOf,
} from '../../search/language/language.contract.js';
import { type Entry, PatternTests } from './pattern-tests.js';
import { type Conditions, patternsOf } from './patterns.js';

/** A search takes time in proportion to the steps of its compiled pattern, which repeats such as `{100}` multiply. */
const MAX_PROGRAM_SIZE = 10_000;

const utf8 = new TextDecoder();

export interface RuleToMatch extends Conditions {
  /** The ids of the entries that the rule concerns. */
  among: Ranges;
  /** It concerns one source, and so few batches. */
  isNarrow: boolean;
}

export interface MatchRequest {
  rules: RuleToMatch[];
  /** By rising id. */
  entries: (EntryText & { sortKey: number })[];
  /** Shared with the caller, so that it knows which rule a thread was ended in: that rule's index plus one, or 0. */
  currentRule: Int32Array;
}

export interface MatchResult {
  /** For each rule, the ids of its entries. */
  matches: Ranges[];
  ms: number;
}

type DatedEntry = Entry & { sortKey: number };

export function matchRules(request: MatchRequest): MatchResult {
  const began = performance.now();
  const { rules, currentRule } = request;
  const entries = request.entries.map((entry): DatedEntry => ({
    ...entry,
    html: entry.contentJson ? (JSON.parse(utf8.decode(entry.contentJson)) as string) : '',
  }));
  const found = searchResults(request, entries);
  // A single entry is what shows which rule is too costly, so its patterns run one by one.
  const together = entries.length > 1 ? rules.filter(({ isNarrow }) => !isNarrow).flatMap(patternsOf) : [];
  const tests = new PatternTests(together, entries);
  const matches = rules.map((rule, index) => {
    currentRule[0] = index + 1;
    const candidates = intersect(rule.among, found.get(rule) ?? rule.among);
    if (candidates.length === 0 || (!rule.pattern && rule.except.length === 0)) return candidates;
    const [wanted, unwanted] = [
      rule.pattern ? tests.of(rule.pattern) : () => true,
      rule.except.map((each) => tests.of(each)),
    ];
    const fits = (entry: Entry): boolean =>
      includes(candidates, entry._id) && wanted(entry) && !unwanted.some((test) => test(entry));
    return rangesOf(entries.filter(fits).map(({ _id }) => _id));
  });
  return { matches, ms: performance.now() - began };
}

/** For each regular expression, why it cannot be used, or null. */
export function faultsOf(regexes: string[]): { faults: (string | null)[]; ms: number } {
  const began = performance.now();
  const faults = regexes.map((regex) => {
    try {
      const isTooLarge = RE2JS.compile(regex).programSize() > MAX_PROGRAM_SIZE;
      return isTooLarge ? `must compile to at most ${MAX_PROGRAM_SIZE} steps. Use smaller repeats` : null;
    } catch (error) {
      if (error instanceof RE2JSException) return `must be in RE2 syntax (${error.message})`;
      throw error;
    }
  });
  return { faults, ms: performance.now() - began };
}

/** What each rule's `q` finds. One table of the entries serves all rules. */
function searchResults(
  { rules, currentRule }: MatchRequest,
  entries: DatedEntry[],
): Map<RuleToMatch, Ranges | undefined> {
  const searching = rules.flatMap((rule, index) =>
    rule.q && rule.among.length > 0 ? { rule, index, query: compileQuery(rule.q) } : [],
  );
  if (searching.length === 0) return new Map();
  const readsContent = searching.some(({ query }) => termsIn(query).some((terms) => terms.readsContent));
  function* queries(): Generator<SearchQuery> {
    for (const { index, query } of searching) {
      currentRule[0] = index + 1;
      yield query;
    }
  }
  const found = matchEntries(
    queries(),
    entries.map((entry) => ({
      id: entry._id,
      sortKey: entry.sortKey,
      ...wordsOf(entry, readsContent ? [entry.html] : []),
    })),
  );
  return new Map(searching.map(({ rule }, at) => [rule, found[at]]));
}

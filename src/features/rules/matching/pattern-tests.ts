// Runs in worker threads.
import { LRUCache } from 'lru-cache';
import { RE2JS, RE2Set } from 're2js';
import { singleSpaced } from '../../../platform/html/characters.js';
import { textOfSanitised } from '../../../platform/html/text/without-tags.js';
import type { EntryText } from '../../feeds/entries/entry-text.queries.js';
import { PATTERN_FIELDS, type Pattern, type PatternField } from './patterns.js';

export type Entry = EntryText & { html: string; text?: string };
type Test = (entry: Entry) => boolean;

/** Fewer patterns than this are quicker one by one, since each can then skip to its literal text. */
const SMALLEST_SET = 8;

const AUTOMATON_BYTES = 8_000_000;
const BYTES_PER_STEP = 100;

/**
 * A set builds its automaton as it runs, and is quick only once it has. So it serves later batches too, within a size that
 * leaves the thread's memory to other users' tasks.
 */
const sets = new LRUCache<string, RE2Set>({
  maxSize: 9 * AUTOMATON_BYTES,
  sizeCalculation: (set) => AUTOMATON_BYTES + BYTES_PER_STEP * set.prog.numInst(),
  ttl: 60_000,
  updateAgeOnGet: true,
});

const FIELD_VALUES: Record<PatternField, (entry: Entry) => string[]> = {
  title: ({ title }) => [title ?? ''],
  text: (entry) => [(entry.text ??= singleSpaced(textOfSanitised(entry.html)))],
  content: ({ html }) => [html],
  author: ({ author }) => [author ?? ''],
  tag: ({ details }) => details?.tags ?? [],
  url: ({ url }) => [url ?? ''],
  commentsUrl: ({ details }) => [details?.commentsUrl ?? ''],
};

/** Tests one batch of entries. The patterns that are given `together` are searched for in one pass over each field. */
export class PatternTests {
  /** By field and regular expression, the entries in which a set has found it. */
  private readonly found = new Map<PatternField, Map<string, Set<Entry>>>();

  constructor(together: Pattern[], entries: Entry[]) {
    for (const name of PATTERN_FIELDS) {
      const regexes = [
        ...new Set(together.flatMap(({ field, regex }) => ([field].flat().includes(name) ? regex : []))),
      ];
      if (regexes.length < SMALLEST_SET) continue;
      const [set, hits] = [setOf(regexes), regexes.map((regex) => [regex, new Set<Entry>()] as const)];
      for (const entry of entries)
        for (const value of FIELD_VALUES[name](entry))
          for (const index of set.match(value)) hits[index]?.[1].add(entry);
      this.found.set(name, new Map(hits));
    }
  }

  of({ field, regex }: Pattern): Test {
    let compiled: RE2JS | undefined;
    const tests = [field].flat().map((name): Test => {
      const hits = this.found.get(name)?.get(regex);
      if (hits) return (entry) => hits.has(entry);
      return (entry) => FIELD_VALUES[name](entry).some((value) => (compiled ??= RE2JS.compile(regex)).test(value));
    });
    return (entry) => tests.some((test) => test(entry));
  }
}

function setOf(regexes: string[]): RE2Set {
  const key = regexes.join('\0');
  let set = sets.get(key);
  if (set) return set;
  set = new RE2Set();
  for (const regex of regexes) set.add(regex);
  set.compile();
  sets.set(key, set);
  return set;
}

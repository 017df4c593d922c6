import { compileQuery, termsIn } from '../../search/language/language.contract.js';

export const PATTERN_FIELDS = ['title', 'text', 'content', 'author', 'tag', 'url', 'commentsUrl'] as const;
export type PatternField = (typeof PATTERN_FIELDS)[number];

/** It matches an entry if `regex` is found in the field, or in any one of several. */
export interface Pattern {
  field: PatternField | PatternField[];
  regex: string;
}

/** What a rule asks of an entry itself. All that is given must hold. */
export interface Conditions {
  q: string | null;
  pattern: Pattern | null;
  /** None of these may match. */
  except: Pattern[];
}

export function patternsOf({ pattern, except }: Conditions): Pattern[] {
  return pattern ? [pattern, ...except] : except;
}

function patternsReadContent(conditions: Conditions): boolean {
  return patternsOf(conditions).some(({ field }) =>
    [field].flat().some((name) => name === 'text' || name === 'content'),
  );
}

export function hasConditions(conditions: Conditions): boolean {
  return conditions.q !== null || patternsOf(conditions).length > 0;
}

/** A rule's conditions never change in place, so its query is parsed here once and not for each batch. */
const readingContent = new WeakMap<Conditions, boolean>();

export function readsContent(conditions: Conditions): boolean {
  const { q } = conditions;
  const reads =
    readingContent.get(conditions) ??
    (patternsReadContent(conditions) || (q !== null && termsIn(compileQuery(q)).some((terms) => terms.readsContent)));
  readingContent.set(conditions, reads);
  return reads;
}

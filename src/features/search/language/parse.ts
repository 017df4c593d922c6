import { Invalid } from '../../../platform/primitives/problems.js';
import { type Field, FIELDS, tokensOf } from './fields.js';
import { type Period, periodOf } from './periods.js';

export const MAX_QUERY_LENGTH = 1000;
export const MAX_NESTING = 12;
export const MAX_DATES = 16;

export interface Phrase {
  kind: 'phrase';
  tokens: string[];
  field?: Field;
  isPrefix: boolean;
}

export type Syntax =
  Phrase | ({ kind: 'period' } & Period) | { kind: 'not'; part: Syntax } | { kind: 'and' | 'or'; parts: Syntax[] };

const QUOTE = '"“”„‟«»＂「」『』';
const MINUS = /[-−－](?=\S)/y;
const FIELD = new RegExp(`(${FIELDS.join('|')})[:：](?=[^\\s)）])`, 'iy');
/** A quote that is never closed runs to the end. */
const QUOTED = new RegExp(`[${QUOTE}]([^${QUOTE}]*)[${QUOTE}]?([*＊]?)`, 'y');
const WORD = new RegExp(`[^\\s${QUOTE}]+`, 'y');
const [SPACE, OPEN, CLOSE] = [/\s+/y, /[(（]/y, /[)）]/y];
const OR = new RegExp(`OR(?![^\\s(（${QUOTE}])`, 'y');

/**
 * Reads any text as a query, and throws only past the limits. Gives undefined if it holds nothing that an entry could.
 * `now` is what ages such as `since:7d` count back from.
 */
export function parse(q: string, now: number): Syntax | undefined {
  return new Parser(q, now).group(0);
}

class Parser {
  private at = 0;
  private dates = 0;

  constructor(
    private readonly q: string,
    private readonly now: number,
  ) {}

  /** Reads up to the parenthesis that closes this group, or to the end. */
  group(depth: number, field?: Field): Syntax | undefined {
    if (depth > MAX_NESTING) throw new Invalid(`q: must nest at most ${MAX_NESTING} parentheses`);
    const alternatives: Syntax[] = [];
    const terms: Syntax[] = [];
    let [hasLeftSide, isAfterOr] = [false, false];
    for (this.take(SPACE); this.at < this.q.length && !(depth > 0 && this.take(CLOSE)); this.take(SPACE)) {
      if (hasLeftSide && !isAfterOr && this.take(OR)) {
        isAfterOr = true;
        continue;
      }
      const term = this.term(depth, field);
      if (isAfterOr) alternatives.push(...joined('and', terms.splice(0)));
      if (term) terms.push(term);
      [hasLeftSide, isAfterOr] = [true, false];
    }
    // An OR with no term after it is a word, as in "Portland OR".
    if (isAfterOr) terms.push({ kind: 'phrase', tokens: tokensOf('OR', field), field, isPrefix: false });
    return joined('or', [...alternatives, ...joined('and', terms)])[0];
  }

  private term(depth: number, outerField?: Field): Syntax | undefined {
    const minus = this.take(MINUS);
    const ownField = this.take(FIELD)?.[1]?.toLowerCase() as Field | undefined;
    const isExcluded = Boolean(minus ?? (ownField && this.take(MINUS)));
    const field = ownField ?? outerField;
    const part = this.take(OPEN) ? this.group(depth + 1, field) : this.text(depth, field, !ownField);
    return part && isExcluded ? { kind: 'not', part } : part;
  }

  private text(depth: number, field: Field | undefined, mayBeDate: boolean): Syntax | undefined {
    const quoted = this.take(QUOTED);
    const text = quoted ? (quoted[1] as string) : this.word(depth);
    const period = !quoted && mayBeDate && periodOf(text, this.now);
    if (period && ++this.dates > MAX_DATES) throw new Invalid(`q: must hold at most ${MAX_DATES} dates`);
    if (period) return { kind: 'period', ...period };
    const tokens = tokensOf(text, field);
    const isPrefix = Boolean(quoted?.[2]) || /[*＊]$/.test(text);
    return tokens.length > 0 ? { kind: 'phrase', tokens, field, isPrefix } : undefined;
  }

  /** Parentheses inside a word are punctuation, as in `f(x)`. Any other that can close a group ends the word. */
  private word(depth: number): string {
    const word = this.take(WORD)?.[0] ?? '';
    let open = 0;
    for (const { 0: parenthesis, index } of depth > 0 ? word.matchAll(/[(（)）]/g) : []) {
      open += '(（'.includes(parenthesis) ? 1 : -1;
      if (open >= 0) continue;
      this.at -= word.length - index;
      return word.slice(0, index);
    }
    return word;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.q);
    if (match) this.at = pattern.lastIndex;
    return match;
  }
}

function joined(kind: 'and' | 'or', parts: Syntax[]): Syntax[] {
  return parts.length > 1 ? [{ kind, parts }] : parts;
}

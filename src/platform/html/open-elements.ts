import { BLOCK_ELEMENTS, setOf, TABLE_PARTS } from './elements.js';

const MAX_DEPTH = 128;

/** Opening an element ends the outermost open one of `ends`, looking no further out than one of `within`. */
interface ImpliedEnd {
  ends: ReadonlySet<string>;
  within: ReadonlySet<string>;
}

const CELLS = 'td th caption';
const HEADINGS = 'h1 h2 h3 h4 h5 h6';
const SECTIONS = `${CELLS} tr thead tbody tfoot colgroup`;
const IMPLIED_ENDS = new Map<string, ImpliedEnd>(
  (
    [
      ['a', 'a', CELLS],
      [HEADINGS, HEADINGS, CELLS],
      ['li', 'li', `ul ol ${CELLS}`],
      ['dd dt', 'dd dt', `dl ${CELLS}`],
      ['td th', `${CELLS} colgroup`, 'table'],
      ['tr col', `${CELLS} tr`, 'table'],
      ['thead tbody tfoot caption colgroup', SECTIONS, 'table'],
      ['table', 'table', CELLS],
    ] as const
  ).flatMap(([names, ends, within]) =>
    names.split(' ').map((name) => [name, { ends: setOf(ends), within: setOf(within) }] as const),
  ),
);

/** Ends elements where a browser would, so that no end tag of ours can close an element of the host page. */
export class OpenElements {
  private readonly names: string[] = [];

  /** A table's part outside any table would act on the host's table. */
  canOpen(name: string): boolean {
    return !TABLE_PARTS.has(name) || this.names.includes('table');
  }

  get isFull(): boolean {
    return this.names.length >= MAX_DEPTH;
  }

  /** The end tags that must come before this element. */
  endBefore(name: string): string {
    const paragraph = BLOCK_ELEMENTS.has(name) ? this.end('p') : '';
    const implied = IMPLIED_ENDS.get(name);
    let depth = this.names.length;
    for (let at = depth - 1; implied && at >= 0; at--) {
      const open = this.names[at] ?? '';
      if (implied.within.has(open)) break;
      if (implied.ends.has(open)) depth = at;
    }
    return paragraph + this.endFrom(depth);
  }

  push(name: string): void {
    this.names.push(name);
  }

  /** The end tags for this element and all inside it: none, if it is not open. */
  end(name: string): string {
    const depth = this.names.lastIndexOf(name);
    return depth < 0 ? '' : this.endFrom(depth);
  }

  endFrom(depth: number): string {
    let tags = '';
    while (this.names.length > depth) tags += `</${this.names.pop()}>`;
    return tags;
  }
}

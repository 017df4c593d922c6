import type { VNode } from 'preact';
import { directionOf } from '../text/direction.js';
import { plainText } from '../text/sanitise.js';

export interface Piece {
  op: 'same' | 'added' | 'removed';
  text: string;
}

const CONTEXT_CHARACTERS = 160;

/** Joins each run of changes into one removal and one addition, since words that change by turns cannot be read. */
function grouped(pieces: Piece[]): Piece[] {
  const result: Piece[] = [];
  let [removed, added] = ['', ''];
  const endRun = (): void => {
    if (removed.trim()) result.push({ op: 'removed', text: removed });
    if (added) result.push({ op: added.trim() ? 'added' : 'same', text: added });
    removed = added = '';
  };
  for (const { op, text } of pieces) {
    if (op === 'same' && (text.trim() || !(removed || added))) {
      endRun();
      result.push({ op, text });
      continue;
    }
    if (op !== 'added') removed += text;
    if (op !== 'removed') added += text;
  }
  endRun();
  return result;
}

/** Of unchanged text, keeps what is next to a change. */
function shortened(text: string, isFirst: boolean, isLast: boolean): string {
  if (text.length < CONTEXT_CHARACTERS * 2.5) return text;
  const start = isFirst ? '' : `${text.slice(0, CONTEXT_CHARACTERS).replace(/\s+\S{0,30}$/, '')} …`;
  const end = isLast ? '' : `… ${text.slice(-CONTEXT_CHARACTERS).replace(/^\S{0,30}\s+/, '')}`;
  return [start, end].filter(Boolean).join('\n');
}

/** Shows the words that an edit removed and added. With `html`, the pieces hold markup, which is left out. */
export function Difference({ pieces, html }: { pieces: Piece[]; html?: boolean }): VNode {
  const words = grouped(html ? pieces.map(({ op, text }) => ({ op, text: plainText(text) })) : pieces);
  if (words.every(({ op }) => op === 'same')) return <p class="muted">Only links, images or formatting changed.</p>;
  return (
    <p class="difference" dir={directionOf(words.map(({ text }) => text).join(''))}>
      {words.map(({ op, text }, index) => {
        if (op === 'same') return shortened(text, index === 0, index === words.length - 1);
        return op === 'added' ? <ins key={index}>{text}</ins> : <del key={index}>{text}</del>;
      })}
    </p>
  );
}

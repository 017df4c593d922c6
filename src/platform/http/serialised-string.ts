// Decoding, escaping and encoding entries' text is most of what a page of entries costs. So that text is stored as JSON
// already, and copied into answers as it is. `JSON.rawJSON` would not do: it takes no bytes, and needs Node 21.
import { randomUUID } from 'node:crypto';
import { weakMemo } from '../primitives/weak-memo.js';

/** Random, so that no text in an answer can be mistaken for it. It is never sent. */
const PLACEHOLDER = randomUUID();

/** While `serialiseAnswer` runs, the bytes that its placeholders stand for. */
let replaced: Buffer[] | undefined;

/** A string that is held as the UTF-8 of its JSON. It serialises as that string, also outside an answer. */
export class SerialisedString {
  constructor(private readonly json: Buffer) {}

  toString(): string {
    return JSON.parse(this.json.toString()) as string;
  }

  toJSON(): string {
    if (!replaced) return this.toString();
    replaced.push(this.json);
    return PLACEHOLDER;
  }
}

/** The JSON of an answer that never changes. It is serialised once, however often it is sent. */
export const serialiseOnce = weakMemo((answer: object) => Buffer.from(serialiseAnswer(answer)));

/** Gives what `JSON.stringify` would, without decoding any `SerialisedString`. */
export function serialiseAnswer(answer: unknown): string | Buffer {
  const strings: Buffer[] = (replaced = []);
  try {
    const json = JSON.stringify(answer);
    if (strings.length === 0) return json;
    const texts = json.split(`"${PLACEHOLDER}"`);
    const ownBytes = Buffer.byteLength(json) - strings.length * (PLACEHOLDER.length + 2);
    const bytes = Buffer.allocUnsafe(strings.reduce((sum, { length }) => sum + length, ownBytes));
    let end = 0;
    for (const [index, text] of texts.entries()) {
      end += bytes.write(text, end);
      end += strings[index]?.copy(bytes, end) ?? 0;
    }
    return bytes.subarray(0, end);
  } finally {
    replaced = undefined;
  }
}

// Decoding, escaping and encoding entries' text is most of what a page of entries costs. So that text is stored as JSON
// already, and copied into answers as it is. `JSON.rawJSON` would not do: it takes no bytes, and needs Node 21.
import { randomUUID } from 'node:crypto';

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

/** Gives what `JSON.stringify` would, without decoding any `SerialisedString`. */
export function serialiseAnswer(answer: unknown): string | Buffer {
  const strings: Buffer[] = (replaced = []);
  try {
    const json = JSON.stringify(answer);
    if (strings.length === 0) return json;
    const parts: Buffer[] = [];
    for (const [index, text] of json.split(`"${PLACEHOLDER}"`).entries())
      parts.push(Buffer.from(text), ...strings.slice(index, index + 1));
    return Buffer.concat(parts);
  } finally {
    replaced = undefined;
  }
}

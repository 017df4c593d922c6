import { once } from 'node:events';

/** The exit code of a command that did its work, and found something wrong. */
export const FOUND_FAULT = 2;

/** Characters that could move a terminal's cursor, or reorder what it shows. */
const STEERING = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

/** Writes lines that may hold anyone's text. The escapes are JSON's, so JSON keeps its meaning. */
export async function print(lines: string[]): Promise<void> {
  if (!process.stdout.write(lines.map((line) => `${escaped(line)}\n`).join(''))) await once(process.stdout, 'drain');
}

export function escaped(text: string): string {
  return text.replace(STEERING, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function table(heads: string[], rows: (string | number | null)[][]): string[] {
  const lines = [heads, ...rows].map((row) => row.map((cell) => escaped(String(cell ?? '-'))));
  const widths = heads.map((_, column) => lines.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0));
  return lines.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

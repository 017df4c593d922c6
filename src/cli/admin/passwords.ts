import { createInterface } from 'node:readline/promises';
import { buffer } from 'node:stream/consumers';
import { strictText } from '../../platform/primitives/strict-text.js';

/** One for each prompt. A password is never an argument, which other users of the machine and the shell's history would see. */
export async function readPasswords(prompts: string[]): Promise<string[]> {
  if (prompts.length === 0) return [];
  if (process.stdin.isTTY) return ask(prompts);
  const lines = strictText(await buffer(process.stdin), 'Standard input').split(/\r\n?|\n/);
  const passwords = prompts.map(() => lines.shift() ?? '');
  if (passwords.every(Boolean) && !lines.some(Boolean)) return passwords;
  throw new Error(
    prompts.length === 1
      ? 'Standard input must hold the password, alone on its first line.'
      : `Standard input must hold one line for each of: ${prompts.join('; ')}.`,
  );
}

async function ask(prompts: string[]): Promise<string[]> {
  // With no output, nothing that is typed is shown.
  const terminal = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  const lines: AsyncIterator<string, undefined> = terminal[Symbol.asyncIterator]();
  const answers = [];
  try {
    for (const prompt of prompts) {
      process.stderr.write(`${prompt}: `);
      const { value } = await lines.next();
      process.stderr.write('\n');
      if (value === undefined) throw new Error('No password was given.');
      answers.push(value);
    }
    return answers;
  } finally {
    terminal.close();
  }
}

import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Import } from '../../features/imports/runs/import.contract.js';
import { Admin, type AdminOptions } from './admin.js';
import { escaped } from './output.js';
import { readPasswords } from './passwords.js';
import { ProgressBar } from './progress-bar.js';

const POLL_MS = 250;
const STEPS = ['downloading', 'fetching', 'keeping', 'finishing'];

interface ImportOptions extends AdminOptions {
  user?: string;
  username?: string;
}

export async function runImport(from: string, { user, username, ...options }: ImportOptions): Promise<void> {
  const isServer = /^https?:\/\//i.test(from);
  const givenToken = process.env.FEEDLOG_TOKEN?.trim();
  if (isServer !== Boolean(username))
    throw new Error("Give a server's http or https address with --username, or a file without it.");
  if (!user && !givenToken) throw new Error('Give --user, or set FEEDLOG_TOKEN to a token or an API key.');
  if (user && from === '-') throw new Error('With the file on standard input, set FEEDLOG_TOKEN in place of --user.');
  const file = isServer ? undefined : await (from === '-' ? buffer(process.stdin) : readFile(from));
  const passwords = await readPasswords([
    ...(user ? [`Feedlog's password for ${user}`] : []),
    ...(isServer ? [`The other server's password for ${username}`] : []),
  ]);

  const login = user && { body: { username: user, password: passwords[0] } };
  const token = login
    ? (await new Admin(options, '').call<{ token: string }>('POST', '/token', login)).token
    : givenToken;
  const feedlog = new Admin(options, token ?? '');
  try {
    const body = file ?? { url: from, username, password: passwords.at(-1) };
    const { id } = await feedlog.call<{ id: string }>('POST', file ? '/import/file' : '/import', { body, slow: true });
    const ended = await follow(feedlog, id);
    await feedlog.report(ended, linesOf(ended));
    if (ended.error) throw new Error(escaped(ended.error));
  } finally {
    // A failure to log out must not hide the import's outcome.
    if (login) await feedlog.call('DELETE', '/token').catch(() => undefined);
  }
}

async function follow(feedlog: Admin, id: string): Promise<Import> {
  const bar = new ProgressBar();
  try {
    for (; ; await sleep(POLL_MS)) {
      const current = await feedlog.call<Import>('GET', `/import/${id}`);
      if (current.status === 'completed' || current.status === 'failed') return current;
      if (!current.progress) continue;
      const { step, done, total } = current.progress;
      bar.show(`${step}: ${done} of ${total}`, (STEPS.indexOf(step) + done / (total || 1)) / STEPS.length);
    }
  } finally {
    bar.close();
  }
}

function linesOf({ sources, entries, kept, skipped }: Import): string[] {
  return [
    `Sources: ${sources}, entries: ${entries}, of which no longer in their feed and kept: ${kept}`,
    ...(skipped.length > 0 ? ['Left out:'] : []),
    ...skipped.map(({ url, reason }) => `  ${url && `${url}: `}${reason}`),
  ];
}

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { localUrl } from '../../platform/config/local-url.js';
import { operatorTokenFile } from '../../platform/config/operator-token.js';
import { readSettings, type Settings } from '../../platform/config/settings.js';
import type { Page } from '../../platform/http/fields.js';
import { tryParseJson } from '../../platform/primitives/json.js';
import { messageOf } from '../../platform/primitives/problems.js';
import { escaped, print } from './output.js';

const TIMEOUT_MS = 30_000;

export interface AdminOptions {
  json?: boolean;
  url?: string;
}

interface Call {
  query?: Record<string, string | number | null | undefined>;
  /** Bytes go as they are, and anything else as JSON. */
  body?: object;
  /** Waits for the answer without a timeout. */
  slow?: boolean;
}

/** A running server, as its operator or as a user. It uses `node:http`, which loads in a fraction of the time that `fetch` takes. */
export class Admin {
  readonly json: boolean;
  private readonly base: string;
  private readonly token: string;
  private readonly isOperator: boolean;

  /** With `userToken` it calls as that user, or as nobody if that is empty. */
  constructor({ json = false, url }: AdminOptions, userToken?: string) {
    const settings = readSettings();
    if (url && !(/^https?:\/\//.test(url) && URL.canParse(url)))
      throw new Error('--url must be an http or https address.');
    this.json = json;
    this.base = (url ?? localUrl(settings)).replace(/\/+$/, '');
    this.isOperator = userToken === undefined;
    this.token = userToken ?? settings.OPERATOR_TOKEN ?? savedToken(settings);
  }

  /** Throws the cause of a refusal. */
  async call<Answer = void>(method: string, path: string, { query = {}, body, slow }: Call = {}): Promise<Answer> {
    const url = new URL(this.base + path);
    for (const [name, value] of Object.entries(query)) if (value != null) url.searchParams.set(name, String(value));
    const request = (url.protocol === 'https:' ? https : http).request(url, {
      method,
      headers: { ...(this.token && { authorization: `Bearer ${this.token}` }), 'content-type': 'application/json' },
      signal: slow ? undefined : AbortSignal.timeout(TIMEOUT_MS),
    });
    const sent = body instanceof Uint8Array ? body : body && JSON.stringify(body);
    let status, content;
    try {
      const [response] = (await once(request.end(sent), 'response')) as [IncomingMessage];
      [status, content] = [response.statusCode ?? 0, await text(response)];
    } catch (cause) {
      throw new Error(`No answer from ${url.origin} (${messageOf(cause)}). Is the server running there?`, { cause });
    }
    if (status === 401 && this.isOperator)
      throw new Error(`${url.origin} does not know this token. Check OPERATOR_TOKEN and DATA_DIR.`);
    const answer = tryParseJson(content) as { detail?: string } | undefined;
    if (status < 300 && (answer || status !== 200)) return answer as Answer;
    // A refusal can quote an event's data.
    throw new Error(escaped(answer?.detail ?? `${url.origin} answered ${status}, and not as Feedlog does.`));
  }

  async list<Item>(path: string, query: Call['query'] = {}): Promise<Item[]> {
    const items: Item[] = [];
    let cursor: string | null = null;
    do {
      const page: Page<Item> = await this.call('GET', path, { query: { ...query, limit: 1000, cursor } });
      items.push(...page.items);
      cursor = page.next;
    } while (cursor);
    return items;
  }

  /** Prints a result: as JSON if that was asked for, and otherwise as `lines`. */
  report(result: unknown, lines: string[]): Promise<void> {
    return print(this.json ? JSON.stringify(result, null, 2).split('\n') : lines);
  }
}

function savedToken(settings: Settings): string {
  try {
    return readFileSync(operatorTokenFile(settings), 'utf8').trim();
  } catch (cause) {
    const advice = "Run this as the server's user and with its DATA_DIR, or set OPERATOR_TOKEN.";
    throw new Error(`The operator's token cannot be read (${messageOf(cause)}). ${advice}`, { cause });
  }
}

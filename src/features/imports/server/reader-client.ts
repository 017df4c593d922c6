// A client of the Google Reader API, which uses only the routes that Miniflux, FreshRSS and Feedlog all serve.
import type { z } from 'zod';
import type { Outbound, OutboundResponse } from '../../../platform/outbound/outbound.js';
import { tryParseJson } from '../../../platform/primitives/json.js';
import { TooMany } from '../../../platform/primitives/problems.js';
import { UnreadableArchive } from '../archive/archive.js';
import { shaped } from '../archive/shapes.js';

const MAX_ANSWER_BYTES = 32 * 1024 * 1024;
const TIMEOUT_MS = 60_000;
const RETRY_SECONDS = 5;
const WHERE =
  "FreshRSS's address ends in /api/greader.php, and Miniflux needs its Google Reader integration turned on.";

export interface Login {
  url: string;
  username: string;
  password: string;
}

type Form = [name: string, value: string][];

export class ReaderClient {
  private auth?: string;
  private writeToken?: string;

  private constructor(
    private readonly outbound: Outbound,
    readonly base: string,
  ) {}

  /** The client holds the server's token, and not the password. */
  static async logIn(outbound: Outbound, { url, username, password }: Login): Promise<ReaderClient> {
    const { origin, pathname } = new URL(url);
    const path = pathname.replace(/\/(accounts\/ClientLogin|reader\/api\/0)\/?$|\/$/, '');
    const client = new ReaderClient(outbound, origin + path);
    const { status, body } = await client.send('/accounts/ClientLogin', [
      ['Email', username],
      ['Passwd', password],
    ]);
    client.auth = status === 200 ? /^Auth=([ -~]+)\r?$/m.exec(body.toString())?.[1] : undefined;
    if (client.auth) return client;
    throw new UnreadableArchive(
      status === 401 || status === 403
        ? `${client.host} refuses this username and password. Its API may have a password of its own. ${WHERE}`
        : `${client.host} answers a login with ${status}, and not as a Google Reader API does. ${WHERE}`,
    );
  }

  get host(): string {
    return new URL(this.base).host;
  }

  /** With `form` it is a POST. Throws `TooMany` if the same call may work later. */
  async call<Shape extends z.ZodType>(
    route: string,
    shape: Shape,
    { query = {}, form, signal }: { query?: Record<string, string>; form?: Form; signal: AbortSignal },
  ): Promise<z.output<Shape>> {
    // Miniflux reads a POST's token from `T` alone, and refuses a call without `output`.
    if (form) this.writeToken ??= (await this.text('token', '', undefined, signal)).trim();
    const search = `?${new URLSearchParams({ output: 'json', ...query }).toString()}`;
    const text = await this.text(route, search, form && [['T', this.writeToken ?? ''], ...form], signal);
    return shaped(shape, tryParseJson(text), `The answer of ${this.host} to ${route}`);
  }

  private async text(route: string, search: string, form: Form | undefined, signal: AbortSignal): Promise<string> {
    const { status, headers, body } = await this.send(`/reader/api/0/${route}${search}`, form, signal);
    if (status === 200) return body.toString();
    const refusal = `${this.host} answers ${route} with ${status}.`;
    if (![429, 502, 503, 504].includes(status)) throw new UnreadableArchive(refusal);
    throw new TooMany(refusal, Number(headers['retry-after']) || RETRY_SECONDS);
  }

  /** It follows no redirect, which could take the password or the token to another host. */
  private async send(path: string, form?: Form, signal?: AbortSignal): Promise<OutboundResponse> {
    const response = await this.outbound.request({
      url: this.base + path,
      method: form ? 'POST' : 'GET',
      headers: {
        authorization: this.auth && `GoogleLogin auth=${this.auth}`,
        'content-type': form && 'application/x-www-form-urlencoded',
      },
      body: form && new URLSearchParams(form).toString(),
      followRedirects: false,
      maxBytes: MAX_ANSWER_BYTES,
      timeoutMs: TIMEOUT_MS,
      signal,
    });
    const target = response.headers.location && URL.parse(response.headers.location, this.base + path);
    if (!target || response.status < 300) return response;
    throw new UnreadableArchive(
      `${this.host} redirects to ${target.origin}${target.pathname}. Give the API's own address. ${WHERE}`,
    );
  }
}

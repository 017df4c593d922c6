import { ApiError, Unreachable } from './errors.js';

/** Fields that are undefined, null or empty are left out. */
export type Query = Record<string, string | number | boolean | null | undefined>;

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

interface RequestOptions {
  /** A Blob goes as it is, and anything else as JSON. */
  body?: object;
  signal?: AbortSignal;
  /** Lets the request outlive the page. */
  keepalive?: boolean;
}

interface ClientOptions {
  headers: () => Record<string, string>;
  /** Sees each refusal before it is thrown. */
  onRefusal?: (error: ApiError) => void;
  /** Sees each answer's status, or undefined if none came from Feedlog. It hears nothing of a request that its caller aborted. */
  onStatus?: (status: number | undefined) => void;
  /** How long a GET may take. Other requests may rightly take minutes. */
  readTimeoutMs?: number;
}

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null && value !== '');
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return search ? `${path}?${search}` : path;
}

/** Paths have no leading slash. They are relative to the page, so that it works under any prefix of a proxy. */
export class ApiClient {
  constructor(private readonly options: ClientOptions) {}

  get<Answer>(path: string, query?: Query, signal?: AbortSignal): Promise<Answer> {
    const timeout = AbortSignal.timeout(this.options.readTimeoutMs ?? 30_000);
    return this.send('GET', withQuery(path, query), { signal: signal ? AbortSignal.any([signal, timeout]) : timeout });
  }

  post<Answer = void>(path: string, body?: object): Promise<Answer> {
    return this.send('POST', path, { body });
  }

  put<Answer = void>(path: string, body: object): Promise<Answer> {
    return this.send('PUT', path, { body });
  }

  delete<Answer = void>(path: string, body?: object): Promise<Answer> {
    return this.send('DELETE', path, { body });
  }

  /** Every item of a list, page after page. */
  async all<Item>(path: string, query?: Query, signal?: AbortSignal): Promise<Item[]> {
    const items: Item[] = [];
    let cursor: string | null = null;
    do {
      const page: Page<Item> = await this.get(path, { limit: 1000, ...query, cursor }, signal);
      items.push(...page.items);
      cursor = page.next;
    } while (cursor);
    return items;
  }

  /** Throws `ApiError` for a refusal, and `Unreachable` if no whole answer arrives. */
  async send<Answer>(method: string, path: string, { body, ...init }: RequestOptions = {}): Promise<Answer> {
    const isFile = body instanceof Blob;
    const headers = { ...this.options.headers(), ...(body && !isFile && { 'content-type': 'application/json' }) };
    let response: Response, text: string;
    try {
      response = await fetch(path, { ...init, method, headers, body: isFile ? body : body && JSON.stringify(body) });
      text = await response.text();
    } catch (error) {
      if ((error as Error).name !== 'AbortError') this.options.onStatus?.(undefined);
      throw new Unreachable();
    }
    const answer: unknown =
      text && response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : undefined;
    const error = response.ok
      ? undefined
      : new ApiError(response.status, (answer as { detail?: string } | undefined)?.detail);
    this.options.onStatus?.(error?.isFromProxy ? undefined : response.status);
    if (!error) return answer as Answer;
    this.options.onRefusal?.(error);
    throw error;
  }
}

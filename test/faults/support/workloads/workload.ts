import type { Random } from '../../../bench/race/origin/random.js';
import type { Feedlog, User } from '../../../support/feedlog.js';
import type { Publisher } from '../../../support/publisher.js';
import type { receiver } from '../../../support/scraping.js';
import { LoadClient } from '../load-client.js';

/** One user's repeated use of a feature, and the check of what that user was promised. */
export abstract class Workload {
  readonly client: LoadClient;

  constructor(
    protected readonly feedlog: Feedlog,
    protected readonly publisher: Publisher,
    readonly user: User,
    protected readonly random: Random,
  ) {
    this.client = new LoadClient(user);
  }

  /** Runs once, before any fault. */
  abstract setUp(): Promise<void>;
  /** May throw `Unanswered` at any request. */
  abstract step(): Promise<void>;
  /** Runs when the server has recovered and is idle. */
  abstract audit(): Promise<void>;

  protected async subscribe(fields: object): Promise<string> {
    return (await this.client.ok('POST', '/source', fields)).id;
  }

  protected async refresh(source: string) {
    expect(await this.client.ok('POST', `/source/${source}/refresh`)).not.toMatchObject({ outcome: 'failed' });
  }

  protected entries(filter = '') {
    return this.client.list(`/userfeeds?content=false&limit=1000&${filter}`);
  }
}

export type WorkloadClass<W = Workload> = new (...parts: ConstructorParameters<typeof Workload>) => W;

/** A value on the server. An unanswered write must have changed it wholly or not at all, and it must then stay so. */
export class Promised<T> {
  private possible: T[];

  constructor(value: T) {
    this.possible = [value];
  }

  async change<Answer>(value: T, write: () => Promise<Answer>) {
    this.possible.push(value);
    const answer = await write();
    this.possible = [value];
    return answer;
  }

  check(shown: T) {
    expect(this.possible).toContainEqual(shown);
    this.possible = [shown];
    return shown;
  }
}

/** Expects a rule's webhook to have had each of the entries, under one `webhook-id` each. A crash may repeat a request. */
export function expectDelivered({ bodies, requests }: ReturnType<typeof receiver>, entries: { id: string }[]) {
  expect(new Set(bodies.map((body) => JSON.parse(body).data.entry.id))).toEqual(new Set(entries.map(({ id }) => id)));
  expect(new Set(requests.map((headers) => headers['webhook-id'])).size).toBe(entries.length);
}

export const titlesOf = (items: { title?: string }[]) => items.map(({ title }) => title).sort();

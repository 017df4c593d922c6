import type { Api, User } from '../api.js';
import type { Race } from './race.js';

export const READ = 'user/-/state/com.google/read';
export const STARRED = 'user/-/state/com.google/starred';
const READING_LIST = 'user/-/state/com.google/reading-list';
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const IDS_IN_A_FORM = 1000;

export const everyNth = <T>(list: T[], n: number) => list.filter((_, i) => i % n === 0);

/** The reader's Google Reader app. Both products speak that API, so wide rows also set flags through it. */
export class ReaderApp {
  private readonly user: User;

  private constructor(
    private readonly api: Api,
    private readonly token: string,
  ) {
    this.user = { headers: { ...FORM, authorization: `GoogleLogin auth=${token}` } };
  }

  static async logIn({ driver, reader }: Race) {
    await driver.allowApps?.(reader);
    const body = String(new URLSearchParams({ Email: reader.username, Passwd: reader.password }));
    const answer = await driver.api.text({ headers: FORM }, { method: 'POST', path: '/accounts/ClientLogin', body });
    return new ReaderApp(driver.api, /^Auth=(.*)$/m.exec(answer)![1]!);
  }

  get<T>(route: string, query: Record<string, string> = {}) {
    const path = `/reader/api/0/${route}?${new URLSearchParams({ output: 'json', ...query })}`;
    return this.api.json<T>(this.user, { path });
  }

  async ids(filter: { s?: string; xt?: string } = {}) {
    const ids: string[] = [];
    let c: string | undefined;
    do {
      const query = { s: READING_LIST, n: '10000', ...filter, ...(c && { c }) };
      const page = await this.get<{ itemRefs: { id: string }[]; continuation?: string }>('stream/items/ids', query);
      ids.push(...page.itemRefs.map(({ id }) => id));
      c = page.continuation;
    } while (c);
    return ids;
  }

  async contents(ids: string[]) {
    const answers = await this.post('stream/items/contents', ids, { output: 'json' });
    return answers.flatMap((text) => (JSON.parse(text) as { items: { summary: { content: string } }[] }).items);
  }

  /** `a` adds a state, and `r` removes one. */
  async tag(ids: string[], change: { a: string } | { r: string }) {
    await this.post('edit-tag', ids, change);
  }

  private async post(route: string, ids: string[], fields: Record<string, string>) {
    const answers: string[] = [];
    for (let at = 0; at < ids.length; at += IDS_IN_A_FORM) {
      const form = new URLSearchParams({ T: this.token, ...fields });
      for (const id of ids.slice(at, at + IDS_IN_A_FORM)) form.append('i', id);
      answers.push(await this.api.text(this.user, { method: 'POST', path: `/reader/api/0/${route}`, body: `${form}` }));
    }
    return answers;
  }
}

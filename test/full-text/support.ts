import type { Feedlog, User } from '../support/feedlog.js';
import type { Publisher } from '../support/publisher.js';
import { article, PARAGRAPHS } from '../support/scraping.js';
import { until } from '../support/until.js';

export const refresh = (user: User, source: { id: string }) => user.ok('POST', `/source/${source.id}/refresh`);
export const found = async (user: User, q: string) => (await user.list(`/userfeeds?q=${q}`)).map(({ id }) => id);
export const entryOf = async (user: User, { url }: { url: string }) =>
  (await user.list('/userfeeds')).find((entry) => entry.url === url);
export const save = (user: User, { url }: { url: string }, extra = {}) =>
  user.ok('POST', '/userfeeds', { url, ...extra });

export function ended(user: User, { id }: { id: string }) {
  return until(async () => {
    const entry = await user.ok('GET', `/userfeed/${id}`);
    return ['completed', 'failed'].includes(entry.processing?.status) && entry;
  });
}

/** The helpers that need a test file's own server and publisher. */
export function helpersFor(feedlog: Feedlog, site: Publisher) {
  let count = 0;
  /** A feed's item, and the page that it links to, which alone has `word`. */
  function post(
    word = 'ordinary',
    body = article([...PARAGRAPHS, `The mayor said that it is a ${word} day for all.`]),
  ) {
    const guid = `post-${++count}`;
    return Object.assign(site.page(body, `/posts/${guid}`), { guid, content: 'A teaser.' });
  }

  const users = (count: number) => Promise.all(Array.from({ length: count }, () => feedlog.user()));

  /** Waits until the sagas and the jobs have nothing left to do. */
  function settled() {
    const idle = async () =>
      (await feedlog.operator.list('/admin/sagas')).every(({ lag }) => lag === 0) &&
      (await feedlog.operator.list('/admin/jobs')).length === 0;
    return until(async () => (await idle()) && (await idle()));
  }

  return { post, users, settled };
}

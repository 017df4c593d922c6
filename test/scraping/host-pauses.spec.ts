import { Clock } from '../support/faults/clock.js';
import { Feedlog } from '../support/feedlog.js';
import { loopback } from '../support/loopback.js';
import { posts, rss } from '../support/publisher.js';
import { article, ended, scrape, scraped } from '../support/scraping.js';
import { until } from '../support/until.js';

const TEN_DAYS = 10 * 86_400_000;
const NO_STAGES = { stages: [] };
const clock = new Clock();
const feedlog = Feedlog.forTests(clock.settings);

/** A host with a feed and pages, which answers 429 while `retryAfter` is set. */
async function host() {
  const state = { retryAfter: '' };
  const server = await loopback(({ url }, response) => {
    if (url === '/robots.txt') response.writeHead(404).end();
    else if (state.retryAfter) response.writeHead(429, { 'retry-after': state.retryAfter }).end();
    else response.end(url === '/feed' ? rss(posts(1, 1)) : article());
  });
  return Object.assign(state, { url: server.url, paths: () => server.requests.map(({ url }) => url) });
}

it('fails a scrape with the cause, and makes no request, during a long pause that a poll began', async () => {
  const [user, site] = [await feedlog.user(), await host()];
  site.retryAfter = '3600';
  await user.send('POST', '/source', { url: `${site.url}/feed` });
  const { error } = await scraped(user, `${site.url}/page`, NO_STAGES);
  expect(error).toMatchObject({ code: 'host_busy', message: expect.stringContaining('429') });
  expect(site.paths()).toEqual(['/feed']);
  const { components } = await user.ok('GET', '/openapi.json');
  expect(components.schemas.TaskError.properties.code.enum).toContain(error.code);
});

it('polls no feed of a host that answered a scrape with 429', async () => {
  const [user, site] = [await feedlog.user(), await host()];
  const { id } = await user.ok('POST', '/source', { url: `${site.url}/feed` });
  site.retryAfter = '3600';
  await scraped(user, `${site.url}/page`, NO_STAGES);
  expect((await user.ok('POST', `/source/${id}/refresh`)).outcome).toBe('failed');
  expect(site.paths()).toEqual(['/feed', '/robots.txt', '/page']);
});

it('goes on with a scrape whose host was paused while the clock was ten days ahead', async () => {
  const [user, site] = [await feedlog.user(), await host()];
  site.retryAfter = '600';
  clock.advance(TEN_DAYS);
  const path = await scrape(user, `${site.url}/page`, NO_STAGES);
  await until(async () => (await feedlog.operator.list('/admin/jobs')).some(({ error }) => error));
  site.retryAfter = '';
  clock.advance(-TEN_DAYS);
  expect((await ended(user, path)).status).toBe('completed');
});

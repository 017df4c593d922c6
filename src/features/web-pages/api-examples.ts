import type { RequestExamples } from '../../platform/http/openapi/examples.js';

const LOGIN = { username: 'me', password: 'choose-a-password' };
const FEED = 'https://nodejs.org/en/feed/blog.xml';
const PAGE = 'https://en.wikipedia.org/wiki/Web_feed';
const SITE = 'https://example.com/';
const OPML = `<opml version="2.0"><body><outline text="Go" xmlUrl="https://go.dev/blog/feed.atom"/></body></opml>`;
const ATOM = `<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>urn:example:1</id><title>News</title></entry></feed>`;
const SKIP = { event: 'EVENT_ID', reason: 'Its data is damaged' };
const READING_LIST = 'user/-/state/com.google/reading-list';

/**
 * The bodies that `/docs` offers. They stand together because they are meant to work one after another, in this order,
 * which test/api/docs.spec.ts checks. A word in capitals stands for a value that only the reader can know.
 */
export const API_EXAMPLES: RequestExamples = {
  'POST /user': LOGIN,
  'POST /token': LOGIN,
  'POST /apikeys': { name: 'My script', scope: 'read' },

  'POST /category': { name: 'Programming' },
  'PUT /category/{id}': { name: 'Software' },
  'POST /source': { url: FEED },
  'PUT /source/{id}': { name: 'Node.js' },
  'POST /opml': OPML,
  'POST /userfeeds': { url: PAGE },
  'PUT /userfeed/{entryId}': { is_starred: true, labels: ['Later'] },
  'PUT /labels/{name}': { name: 'Weekend' },
  'POST /userfeed/{entryId}/process': { stages: ['seoKeywords'] },
  'POST /userfeeds/read': { until: '2020-01-01T00:00:00Z' },
  'POST /comment': { feed: 'ENTRY_ID', message: 'Worth a read' },
  'PUT /user/settings': { duplicates: 'read' },
  'POST /import/file': OPML,
  'POST /import': { url: 'https://YOUR_SERVER/', username: 'USERNAME', password: 'API_PASSWORD' },
  'POST /websub/{key}': ATOM,
  'POST /shares': { name: 'My stars', is_starred: true },

  'POST /scrape': { url: PAGE },
  'POST /scrape/batch': { urls: [PAGE, SITE], stages: ['seoKeywords'] },
  'POST /map': { url: SITE, limit: 100 },
  'POST /crawl': { url: SITE, limit: 10, exclude: ['^/archive/'] },

  'POST /v2/scrape': { url: PAGE, formats: ['markdown', 'links'] },
  'POST /v2/map': { url: SITE, limit: 100 },
  'POST /v2/crawl': { url: SITE, limit: 10 },
  'POST /v2/batch/scrape': { urls: [PAGE, SITE] },

  'POST /accounts/ClientLogin': { Email: LOGIN.username, Passwd: LOGIN.password },
  'POST /reader/api/0/subscription/quickadd': { quickadd: FEED },
  'POST /reader/api/0/subscription/edit': { ac: 'edit', s: [`feed/${FEED}`], a: ['user/-/label/News'] },
  'POST /reader/api/0/subscription/import': OPML,
  'POST /reader/api/0/rename-tag': { s: 'user/-/label/News', dest: 'user/-/label/Daily' },
  'POST /reader/api/0/disable-tag': { s: ['user/-/label/Daily'] },
  'POST /reader/api/0/stream/items/contents': { i: ['ENTRY_ID'] },
  'POST /reader/api/0/edit-tag': { i: ['ENTRY_ID'], a: ['user/-/state/com.google/starred'] },
  'POST /reader/api/0/mark-all-as-read': { s: READING_LIST, ts: '1577836800' },

  'PUT /admin/users/{id}': { quotaBytes: 10_000_000_000 },
  'POST /admin/prune': { olderThanDays: 365, dryRun: true },
  'POST /admin/projections/{name}/skip': SKIP,
  'POST /admin/sagas/{name}/skip': SKIP,

  'POST /resetpassword': LOGIN,
  'DELETE /user': { password: LOGIN.password },
};

import { given } from '../../../../test/support/given.js';
import { rss } from '../../../../test/support/stored-feed.js';
import { upTo } from '../../../platform/primitives/ranges.js';
import { feedAggregate, type FeedDiff, recordFetch } from '../feed/feed.js';
import { diffFeed } from '../diff/diff-feed.js';
import { copyRows } from '../identity/identity-store.js';
import { type HeldRevision, holdBack } from './hold-back.js';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const ARTICLE = 'Figs like a warm wall. Prune them in winter, and pick them when they droop.';
const word = (n: number) => n.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[Number(digit)]!);

/** The polls that revise an entry whose text depends on the poll. */
async function revisingPolls(polls: number, every: number, text: (poll: number) => string) {
  let [feed, held] = [given(feedAggregate), [] as HeldRevision[]];
  const revising = [];
  for (let poll = 0; poll <= polls; poll++) {
    const now = Date.UTC(2025, 0) + poll * every;
    const bytes = Buffer.from(rss(`<item><guid>a</guid><description><![CDATA[${text(poll)}]]></description></item>`));
    const known = copyRows(feed.identities, upTo(feed.head));
    const diff = (await diffFeed({ bytes, url: 'https://site.test/', known })) as FeedDiff;
    const result = holdBack(feed.editStreaks, held, { diff, isWhole: true, now });
    held = result.held;
    for (const event of recordFetch(feed, { diff: result.diff, coverage: 'whole' })) {
      feed = feedAggregate.evolve(feed, { ...event, revision: poll, at: new Date(now).toISOString() });
      if (event.type === 'EntryRevised') revising.push(poll);
    }
  }
  return revising;
}

const withFooter = (poll: number, article = ARTICLE) => `<p>${article}</p><p>Related: ${word(poll)}</p>`;

it('doubles the wait of an entry with a rotating footer', async () => {
  expect(await revisingPolls(200, HOUR, withFooter)).toEqual([1, 2, 3, 4, 5, 9, 17, 33, 65, 129]);
});

describe.each([MINUTE, HOUR, DAY])('with a poll every %d ms', (every) => {
  it.each<[string, (poll: number) => string]>([
    ['a footer', withFooter],
    ['a footer with three forms', (poll) => withFooter(poll % 3)],
    ['a list that shifts by one', (poll) => ARTICLE + [0, 1, 2, 3, 4, 5].map((n) => `<li>${word(poll + n)}`).join('')],
    ['a counter', (poll) => `${ARTICLE} Aufrufe: ${poll}`],
  ])('records under a tenth of the changes to %s', async (_, text) => {
    expect((await revisingPolls(200, every, text)).length).toBeLessThan(20);
  });
});

it.each([
  ['a word', ARTICLE, ARTICLE.replace('winter', 'spring')],
  ['a number', `Sow 10. ${ARTICLE}`, `Sow 12. ${ARTICLE}`],
  ['a new sentence', ARTICLE, `${ARTICLE} Update: wasps.`],
])('records a correction of %s at once, among changes that wait', async (_, before, after) => {
  const polls = await revisingPolls(12, MINUTE, (poll) => withFooter(poll, poll < 10 ? before : after));
  expect(polls).toEqual([1, 2, 3, 4, 5, 10]);
});

it('records every edit of an entry that is quiet between them', async () => {
  const polls = await revisingPolls(32, DAY, (poll) => `${ARTICLE} Sow ${Math.floor(poll / 4)}.`);
  expect(polls).toEqual([4, 8, 12, 16, 20, 24, 28, 32]);
});

it('records each day of an entry that is rewritten daily', async () => {
  expect(await revisingPolls(30, DAY, (poll) => `Today we serve ${word(poll)}.`)).toHaveLength(30);
});

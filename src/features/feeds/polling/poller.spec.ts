import { given } from '../../../../test/support/given.js';
import { posts, rss } from '../../../../test/support/publisher.js';
import { ownCause } from '../../../platform/event-log/event.js';
import { Unavailable } from '../../../platform/primitives/problems.js';
import { logger } from '../../../platform/telemetry/logger.js';
import type { FeedEvent } from '../feed/feed.events.js';
import { type Coverage, feedAggregate } from '../feed/feed.js';
import { diffFeed } from '../diff/diff-feed.js';
import { IngestDocument, IngestDocumentHandler } from './ingest.commands.js';
import { UNPOLLED } from './schedule/poll-state.js';
import { Poller } from './poller.js';

const HOUR = 3_600_000;
const url = 'https://site.test/feed';
const cause = ownCause('test');
logger.level = 'silent';

/** One feed, with its stream in an array. */
function newFeed() {
  const stream: FeedEvent[] = [{ type: 'FeedRegistered', data: { feed: 1, url, owner: null, credentials: null } }];
  const state = () => given(feedAggregate, ...stream);
  const aggregates = {
    read: async (_, __, look) => look(state()),
    decide: async (_, __, ___, decision) => {
      const decided = decision(state());
      stream.push(...(decided.events ?? decided));
      return decided;
    },
  } as never;
  const fetcher = {
    download: async () => ({ status: 200, url, headers: {}, body: Buffer.from(rss([])) }),
    inTurn: (_, __, work) => work(),
    diff: ({ body }, known) => diffFeed({ bytes: body, url, known }),
  } as never;
  const ingest = (body: string, coverage: Coverage) =>
    new IngestDocumentHandler(
      aggregates,
      fetcher,
      { execute: ({ store }) => store() } as never,
      { update: async () => {} } as never,
      { of: async () => [], replace: async () => {} } as never,
    ).execute(new IngestDocument(cause, 1, { url, headers: {}, body: Buffer.from(body) }, coverage, { users: [] }));
  /** Makes a poll in which the ingestion throws. */
  const poll = (error: Error, before = UNPOLLED) => {
    const commands = { execute: () => Promise.reject(error) } as never;
    const poller = new Poller(aggregates, commands, fetcher, {} as never, {} as never, {} as never, {} as never);
    return poller.poll({ feed: 1, users: [], state: before, cause, signal: new AbortController().signal });
  };
  return { stream, state, ingest, poll };
}

it('adds and revises entries from a partial document, and withdraws them only for a whole one', async () => {
  const { ingest, state } = newFeed();
  await ingest(rss(posts(1, 3), 'Whole'), 'whole');
  const pushed = rss([...posts(4, 4), { ...posts(2, 2)[0], content: 'Rewritten from start to end' }], 'Pushed');
  const { events } = await ingest(pushed, 'partial');
  expect(events.map(({ type }) => type)).toEqual(['FeedFetched', 'EntryDiscovered', 'EntryRevised']);
  expect(state()).toMatchObject({ title: 'Whole', offered: [[1, 4]] });
  expect((await ingest(pushed, 'partial')).events).toEqual([]);
  await ingest(rss(posts(3, 4)), 'whole');
  expect(state().offered).toEqual([[3, 4]]);
});

it('stores an entry once when a poll and a push bring it together', async () => {
  const { ingest, state } = newFeed();
  await Promise.all([ingest(rss(posts(1, 2)), 'whole'), ingest(rss(posts(2, 2)), 'partial')]);
  expect(state().head).toBe(2);
});

it('records an unexpected error as a failure without its details, and backs off', async () => {
  const { poll, stream } = newFeed();
  const error = new TypeError('secret internals');
  const { outcome, state } = await poll(error, (await poll(error)).state);
  expect([outcome, Math.floor((state.plannedAt - state.fetchedAt) / HOUR)]).toEqual(['failed', 2]);
  expect(stream.slice(1)).toEqual([{ type: 'FeedFailed', data: { feed: 1, reason: state.error } }]);
  expect(state.error).toMatch(/unexpected error/);
  expect(state.error).not.toMatch(/secret|TypeError/);
});

it('does not blame the feed for an outage of a database', async () => {
  const { poll, stream } = newFeed();
  await expect(poll(new Unavailable('The log is down.'))).rejects.toThrow(Unavailable);
  expect(stream).toHaveLength(1);
});

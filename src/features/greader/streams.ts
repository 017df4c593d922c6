import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { z } from 'zod';
import { parseFeedAddress } from '../feeds/feed/feed.contract.js';
import { decodeToken, encodeToken } from '../../platform/http/fields.js';
import { Invalid, NotFound } from '../../platform/primitives/problems.js';
import {
  type Arrival,
  type ArrivalFilter,
  GetArrivedEntries,
  ListArrivals,
} from '../reading/entries/arrival.queries.js';
import type { Source } from '../reading/subscriptions/subscription.contract.js';
import { ListSources } from '../reading/sources/source.queries.js';
import { ListCategories } from '../reading/entries/unread.queries.js';
import { type Contents, MAX_STREAM_ITEMS, type StreamQuery } from './greader.contract.js';
import { contentsOf } from './items.js';
import { feedIn, labelIn, marksOf, READING_LIST, stateIn } from './names.js';

const DEFAULT_COUNT = 20;
const KEPT_STATES = ['reading-list', 'read', 'kept-unread', 'starred'];

const continuationSchema = z.tuple([z.int(), z.int()]).transform(([id, arrivedAt]): Arrival => ({ id, arrivedAt }));

function continuationAfter(last: Arrival | undefined): string | undefined {
  return last && encodeToken([last.id, last.arrivedAt]);
}

/** Finds what a stream's name stands for among a user's sources, categories and entries. */
@Injectable()
export class Streams {
  constructor(private readonly queries: QueryBus) {}

  async sources(user: string, source?: string): Promise<Source[]> {
    return (await this.queries.execute(new ListSources(user, { source }, { limit: Infinity }, false))).items;
  }

  /** The source behind `feed/ID` or `feed/URL`. An id is left for its command or query to check. */
  async sourceOf(user: string, stream: string): Promise<string> {
    const feed = feedIn(stream);
    if (feed === undefined) throw new Invalid('s: must be feed/ID, feed/URL, user/-/label/NAME or a state');
    if (/^\w+$/.test(feed)) return feed;
    const address = parseFeedAddress(feed);
    const source = 'url' in address && (await this.sources(user)).find(({ url }) => url === address.url);
    if (!source) throw new NotFound('s: you do not subscribe to this feed');
    return source.id;
  }

  async categoryOf(user: string, tag: string): Promise<number | undefined> {
    const label = labelIn(tag);
    return (await this.queries.execute(new ListCategories(user))).find(({ name }) => name === label)?.id;
  }

  /** Undefined where no entry can fit, as in a state that Feedlog does not keep. */
  async filterOf(user: string, within: string[], without: string[] = []): Promise<ArrivalFilter | undefined> {
    const [kept, left] = [marksOf(within, []), marksOf([], without)];
    const filter: ArrivalFilter = { flags: marksOf(within, without) };
    for (const stream of within) {
      const state = stateIn(stream);
      if (state) {
        if (!KEPT_STATES.includes(state)) return undefined;
      } else if (labelIn(stream) === undefined) {
        filter.source = await this.sourceOf(user, stream);
      } else {
        filter.category = await this.categoryOf(user, stream);
        if (filter.category === undefined) throw new NotFound('s: you have no label with this name');
      }
    }
    const opposed = (['is_read', 'is_starred'] as const).some(
      (flag) => left[flag] !== undefined && kept[flag] === !left[flag],
    );
    return opposed ? undefined : filter;
  }

  async ids(user: string, query: StreamQuery, most: number): Promise<{ arrivals: Arrival[]; continuation?: string }> {
    const { s = READING_LIST, n, xt, it, ot, nt, r, c } = query;
    const after = c ? decodeToken('c', continuationSchema, c) : undefined;
    const filter = await this.filterOf(user, [s, ...it.filter((tag) => stateIn(tag) ?? labelIn(tag))], xt);
    if (!filter) return { arrivals: [] };
    const count = Math.min(Math.ceil(n ?? 0) || DEFAULT_COUNT, most);
    const page = { order: r === 'o' ? 'oldest' : 'newest', limit: count + 1, after } as const;
    const arrivals = await this.queries.execute(
      new ListArrivals(user, { ...filter, from: ot?.first, to: nt?.last }, page),
    );
    const more = arrivals.splice(count).length > 0;
    return { arrivals, continuation: more ? continuationAfter(arrivals.at(-1)) : undefined };
  }

  async contents(user: string, query: StreamQuery): Promise<Contents> {
    const { arrivals, continuation } = await this.ids(user, query, MAX_STREAM_ITEMS);
    const ids = arrivals.map(({ id }) => id);
    const { entries, complete } = await this.queries.execute(new GetArrivedEntries(user, ids));
    return contentsOf(query.s ?? READING_LIST, entries, complete ? continuation : continuationAfter(entries.at(-1)));
  }
}

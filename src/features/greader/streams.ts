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
import { ListLabels } from '../reading/labels/label.queries.js';
import { ListSources } from '../reading/sources/source.queries.js';
import { ListCategories } from '../reading/counts/unread.queries.js';
import { type Contents, MAX_STREAM_ITEMS, type StreamQuery } from './greader.contract.js';
import { contentsOf } from './items.js';
import { feedIn, labelIn, type Marks, marksOf, READING_LIST, SAVED_FEED, stateId, stateIn } from './names.js';
import { withoutLogins } from '../../platform/primitives/redact.js';

const DEFAULT_COUNT = 20;
const KNOWN_STATES = ['reading-list', 'read', 'unread', 'kept-unread', 'starred'];

const continuationSchema = z.tuple([z.int(), z.int()]).transform(([id, arrivedAt]): Arrival => ({ id, arrivedAt }));

function continuationAfter(last: Arrival | undefined): string | undefined {
  return last && encodeToken([last.id, last.arrivedAt]);
}

/** Some apps name the reading list or the starred items without `user/-/state/com.google/`. */
function streamOf(name = READING_LIST): string {
  return KNOWN_STATES.includes(name) ? stateId(name) : name;
}

/** Finds what a stream's name stands for among a user's sources, categories, labels and entries. */
@Injectable()
export class Streams {
  constructor(private readonly queries: QueryBus) {}

  async sources(user: string, source?: string, extras: ListSources['extras'] = {}): Promise<Source[]> {
    return (await this.queries.execute(new ListSources(user, { source }, { limit: Infinity }, extras))).items;
  }

  /** The source behind `feed/ID` or `feed/URL`, or null for `SAVED_FEED`. An id is not checked here. */
  async sourceOf(user: string, stream: string): Promise<string | null> {
    if (stream === SAVED_FEED.id || stream.endsWith(SAVED_FEED.path)) return null;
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

  /** The name of the label that a tag stands for, if the user has that label. */
  async labelOf(user: string, tag: string): Promise<string | undefined> {
    const label = labelIn(tag)?.normalize();
    return (await this.queries.execute(new ListLabels(user))).find(({ name }) => name === label)?.name;
  }

  /** The filter for entries that are in every stream of `within` and have no state of `without`. Undefined if none can be. */
  async filterOf(user: string, within: string[], without: string[] = []): Promise<ArrivalFilter | undefined> {
    if (without.some((tag) => labelIn(tag) ?? feedIn(tag)))
      throw new Invalid('xt: must be a state, not a feed or a label');
    if (without.map(stateIn).includes('reading-list')) return undefined;
    const conditions: (Marks & Pick<ArrivalFilter, 'source' | 'category'>)[] = without.map((tag) => marksOf([], [tag]));
    const labels: ArrivalFilter['labels'] = [];
    for (const stream of within) {
      const state = stateIn(stream);
      if (state) {
        if (!KNOWN_STATES.includes(state)) return undefined;
        conditions.push(marksOf([stream], []));
      } else if (labelIn(stream) === undefined) {
        conditions.push({ source: await this.sourceOf(user, stream) });
      } else {
        // The protocol has one kind of name for folders and labels, so a name that is both stands for the entries of both.
        const [category, label] = [await this.categoryOf(user, stream), await this.labelOf(user, stream)];
        if (label !== undefined) labels.push({ label, orCategory: category });
        else if (category !== undefined) conditions.push({ category });
        else throw new NotFound('s: you have no label with this name');
      }
    }
    const required = conditions.flatMap((each) => Object.entries(each)).filter(([, value]) => value !== undefined);
    const merged = Object.fromEntries(required);
    if (required.some(([field, value]) => merged[field] !== value)) return undefined;
    const { source, category, ...flags } = merged as (typeof conditions)[number];
    return { source, category, labels, flags };
  }

  async ids(user: string, query: StreamQuery, limit: number): Promise<{ arrivals: Arrival[]; continuation?: string }> {
    const { s, n, xt, it, ot, nt, r, c } = query;
    const after = c ? decodeToken('c', continuationSchema, c) : undefined;
    const filter = await this.filterOf(
      user,
      [streamOf(s), ...it.filter((tag) => stateIn(tag) ?? labelIn(tag) ?? feedIn(tag))],
      xt,
    );
    if (!filter) return { arrivals: [] };
    const count = Math.min(Math.ceil(n ?? 0) || DEFAULT_COUNT, limit);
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
    return contentsOf(
      withoutLogins(streamOf(query.s)),
      entries,
      complete ? continuation : continuationAfter(entries.at(-1)),
    );
  }
}

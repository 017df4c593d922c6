import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { findWithin } from '../../../platform/projections/read-models/find-within.js';
import type { EntryBody } from '../feed/feed.contract.js';
import { EntriesModel, MAX_LOAD_BYTES } from './entry.projection.js';

const OLD_FIELDS = { title: 1, url: 1, author: 1, 'details.tags': 1, 'details.commentsUrl': 1 };

/** What a publisher wrote of an entry, in a form that is cheap to pass to a worker thread. */
export interface EntryText extends Pick<EntryBody, '_id' | 'title' | 'url' | 'author' | 'details'> {
  /** The content as the UTF-8 of a JSON string. */
  contentJson?: Uint8Array;
}

/**
 * `ids` are ascending, and so is the result, which lacks the entries that are gone. Throws `TooMuchAtOnce` if they are too
 * large. Old entries are read past the cache, which a scan would only disturb.
 */
export class GetEntryTexts extends Query<EntryText[]> {
  constructor(
    readonly ids: readonly number[],
    readonly options: { withContent: boolean; areNew: boolean },
  ) {
    super();
  }
}

@QueryHandler(GetEntryTexts)
export class GetEntryTextsHandler implements IQueryHandler<GetEntryTexts> {
  constructor(private readonly entries: EntriesModel) {}

  async execute({ ids, options: { withContent, areNew } }: GetEntryTexts): Promise<EntryText[]> {
    if (areNew) return (await this.entries.findMany(ids)).flatMap((body) => (body ? textOf(body, withContent) : []));
    const filter = { _id: { $in: ids }, gone: { $exists: false } };
    const projection = { ...OLD_FIELDS, ...(withContent && { contentJson: 1 }) };
    const sizeOf = ({ contentJson }: EntryText): number => contentJson?.length ?? 0;
    return findWithin(await this.entries.model(), filter, MAX_LOAD_BYTES, sizeOf, { projection, sort: '_id' });
  }
}

function textOf({ _id, title, url, author, details, contentJson }: EntryBody, withContent: boolean): EntryText {
  return { _id, title, url, author, details, contentJson: withContent ? contentJson : undefined };
}

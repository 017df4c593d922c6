import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { EntryBody } from '../feed/feed.contract.js';
import { EntriesModel } from './entry.projection.js';

/** What a publisher wrote of an entry, in a form that is cheap to pass to a worker thread. */
export interface EntryText extends Pick<EntryBody, '_id' | 'title' | 'url' | 'author' | 'details'> {
  /** The content as a JSON string. */
  contentJson?: string;
}

/**
 * `ids` are ascending, and so is the result, which lacks the entries that are gone. Throws `TooMuchAtOnce` if they are too
 * large. Old entries without their content are read past the cache, which a scan would only disturb.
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
    if (withContent || areNew)
      return (await this.entries.findMany(ids)).flatMap((body) => (body ? textOf(body, withContent) : []));
    const model = await this.entries.model();
    return model
      .find({ _id: { $in: ids }, gone: { $exists: false } })
      .select('title url author details.tags details.commentsUrl')
      .sort('_id')
      .batchSize(ids.length)
      .lean<EntryText[]>();
  }
}

function textOf({ _id, title, url, author, details, contentJson }: EntryBody, withContent: boolean): EntryText {
  return { _id, title, url, author, details, contentJson: withContent ? contentJson.toString() : undefined };
}

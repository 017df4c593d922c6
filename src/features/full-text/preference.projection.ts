import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import type { AccountErased } from '../accounts/account/account.events.js';
import type { Recorded } from '../../platform/event-log/event.js';
import { CachedReadModel } from '../../platform/projections/read-models/cached-read-model.js';
import type { SourceEvent } from '../reading/reader/reader.events.js';
import type { FullTextPreference } from './preference.js';

type Handled = SourceEvent | AccountErased;

/** Far more than a user makes while the saga is behind. Entries from before them count as not asked for. */
const KEPT_CHANGES = 50;

export interface PreferenceDoc extends FullTextPreference {
  /** `USER:FEED`. */
  _id: string;
  user: string;
  feed: number;
}

/** Which users want the full text of a feed, grouped by feed. It is not in the feed's stream, which outlives accounts. */
@Injectable()
export class PreferencesModel extends CachedReadModel<PreferenceDoc, Handled> {
  readonly name = 'full-text-asks';
  override readonly version = 2;
  readonly types = ['SourceAdded', 'SourceStarted', 'SourceChanged', 'SourceRemoved', 'AccountErased'] as const;
  protected readonly cacheBytes = 8 * 1024 * 1024;
  protected readonly schema = new Schema<PreferenceDoc>({
    _id: String,
    user: { type: String, index: true },
    feed: { type: Number, index: true },
    changes: [{ position: Number, stages: [String] }],
  });

  protected idsOf({ type, data }: Handled): string[] {
    return type === 'AccountErased' || ((type === 'SourceAdded' || type === 'SourceStarted') && !data.processing)
      ? []
      : [`${data.user}:${data.feed}`];
  }

  protected override removes({ type, data }: Handled): mongo.Document | undefined {
    return type === 'AccountErased' ? { user: data.user } : undefined;
  }

  protected evolve(
    preference: PreferenceDoc | undefined,
    event: Recorded<Handled>,
    _id: string,
  ): PreferenceDoc | undefined {
    const { type, data, position } = event;
    if (type === 'AccountErased') return undefined;
    const stages = type === 'SourceRemoved' || data.stopped ? null : (data.processing ?? null);
    if (isDeepStrictEqual(stages, preference?.changes.at(-1)?.stages ?? null)) return preference;
    const changes = [...(preference?.changes ?? []), { position, stages }].slice(-KEPT_CHANGES);
    return { _id, user: data.user, feed: data.feed, changes };
  }

  protected override keyOf(id: string): number {
    return Number(id.slice(id.indexOf(':') + 1));
  }

  protected override filterOf(feeds: number[]): mongo.Document {
    return { feed: { $in: feeds } };
  }

  protected sizeOf({ changes }: PreferenceDoc): number {
    return 200 + 100 * changes.length;
  }
}

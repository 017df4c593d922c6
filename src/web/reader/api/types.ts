import type { z } from 'zod';
import type { entrySchema } from '../../../features/reading/entries/entry.contract.js';
import type { ruleSchema, settingsSchema } from '../../../features/rules/definitions/rule.contract.js';
import type { Page } from '../../shared/api/client.js';

export type { User } from '../../../features/accounts/account/account.contract.js';
export type { Session } from '../../../features/accounts/sessions/session.contract.js';
export type { Comment } from '../../../features/comments/comment.contract.js';
export type { SignedMedia } from '../../../features/media/media.contract.js';
export type { Changes } from '../../../features/reading/changes/changes.contract.js';
export type { Marked, Unread } from '../../../features/reading/entries/entry.contract.js';
export type { Label } from '../../../features/reading/labels/label.contract.js';
export type { Category, Source } from '../../../features/reading/subscriptions/subscription.contract.js';
export type { Applied, Rule } from '../../../features/rules/definitions/rule.contract.js';

export type Entry = z.infer<typeof entrySchema>;
export type Pattern = z.infer<typeof ruleSchema>['except'][number];
export type UserSettings = z.infer<typeof settingsSchema>;
export type EntryPage = Page<Entry> & { asOf: string };

/** What a user can set on an entry. */
export type Marks = Partial<Pick<Entry, 'is_read' | 'is_starred' | 'is_bookmarked' | 'labels'>>;

export interface HistoryItem {
  type: string;
  at: string;
  data: Record<string, unknown>;
}

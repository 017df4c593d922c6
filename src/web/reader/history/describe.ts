import { formatCount } from '../../shared/format/numbers.js';
import type { HistoryItem } from '../api/types.js';
import { TASK_STAGE_TITLES } from '../parts/stage-fields.js';

interface Details {
  count?: number;
  undo?: unknown;
  label?: string;
  reason?: string;
  message?: string;
  stage?: string;
  url?: string;
  discovered?: number;
  revised?: number;
  rule?: string;
  ruleName?: string;
  import?: string;
}

/** The id of the built-in rule. */
export const DUPLICATES_RULE = 'duplicates';

const MARKS: Partial<Record<string, string>> = {
  EntriesRead: 'Marked as read',
  EntriesUnread: 'Marked as unread',
  EntriesStarred: 'Starred',
  EntriesUnstarred: 'Star removed',
  EntriesBookmarked: 'Marked for later',
  EntriesUnbookmarked: 'Taken off “Read later”',
  EntriesLabelled: 'Labelled',
  EntriesUnlabelled: 'Label removed',
};

const OTHERS: Partial<Record<string, string>> = {
  EntryDiscovered: 'Found in the feed',
  EntryRevised: 'Edited by the publisher',
  SourceAdded: 'You subscribed',
  SourceChanged: 'You changed the settings',
  SourceRemoved: 'You unsubscribed',
  FeedFailed: 'Fetching began to fail',
  FeedGone: 'The publisher removed the feed',
  FeedRecovered: 'Fetching works again',
  FeedMoved: 'The feed moved',
};

/** "PageScraped" becomes "Page scraped". */
function spelledOut(type: string): string {
  return type.replace(/(?<=.)[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
}

/** What made a mark, if the user did not. */
function originOf({ undo, rule, ruleName, import: imported }: Details): string {
  if (undo) return ' by an undo';
  if (rule === DUPLICATES_RULE) return ' as a duplicate';
  if (rule) return ruleName ? ` by the rule “${ruleName}”` : ' by a rule';
  return imported ? ' by an import' : '';
}

/** One line for an item of a history. */
export function describe({ type, data }: HistoryItem): string {
  const { count, label, reason, message, stage, url, discovered = 0, revised = 0 } = data as Details;
  if (type === 'FeedFetched') return `Fetched: ${discovered} new, ${revised} edited`;
  const mark = type === 'EntriesRead' && data.rule && !data.undo ? 'Muted' : MARKS[type];
  if (mark) {
    const howMany = count ? `: ${formatCount(count, 'entry', 'entries')}` : '';
    return `${mark}${label ? ` “${label}”` : ''}${originOf(data)}${howMany}`;
  }
  const what = stage
    ? spelledOut(type.replace('ProcessingStage', TASK_STAGE_TITLES[stage] ?? stage))
    : spelledOut(type);
  return [OTHERS[type] ?? what, type === 'FeedMoved' ? url : (reason ?? message)].filter(Boolean).join(': ');
}

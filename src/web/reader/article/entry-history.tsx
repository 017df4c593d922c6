import type { VNode } from 'preact';
import { useLoaded } from '../../shared/api/use-loaded.js';
import { hrefOf } from '../../shared/router.js';
import { openDialog } from '../../shared/ui/dialog.js';
import { WhenLoaded } from '../../shared/ui/when-loaded.js';
import { api } from '../api/client.js';
import type { Entry, HistoryItem } from '../api/types.js';
import { describe, DUPLICATES_RULE } from '../history/describe.js';
import { Timeline } from '../history/timeline.js';

function historyOf(id: string, signal: AbortSignal): Promise<HistoryItem[]> {
  return api.all(`userfeed/${id}/history`, {}, signal);
}

function EntryHistory({ id }: { id: string }): VNode {
  const history = useLoaded((signal) => historyOf(id, signal), [id]);
  return <WhenLoaded loaded={history}>{(items) => <Timeline items={items.toReversed()} />}</WhenLoaded>;
}

export function showHistory(id: string): void {
  openDialog('History of this entry', <EntryHistory id={id} />, { wide: true });
}

/** Says, beside the date, why the entry was muted, and that it was edited. It is empty if the history fails to load. */
export function HistoryNotes({ entry: { id, title, content } }: { entry: Entry }): VNode {
  const { value: items = [] } = useLoaded((signal) => historyOf(id, signal), [id, title, content?.length]);
  const edits = items.filter(({ type }) => type === 'EntryRevised').length;
  const sinceUnread = items.slice(items.findLastIndex(({ type }) => type === 'EntriesUnread') + 1);
  const muting = sinceUnread.find(({ type, data }) => type === 'EntriesRead' && typeof data.rule === 'string');
  const rule = muting?.data.rule as string;
  return (
    <>
      {muting && <a href={hrefOf(rule === DUPLICATES_RULE ? ['rules'] : ['rules', rule])}>{describe(muting)}</a>}
      {edits > 0 && (
        <button type="button" class="link" onClick={() => showHistory(id)}>
          {edits === 1 ? 'Edited' : `Edited ${edits} times`}
        </button>
      )}
    </>
  );
}

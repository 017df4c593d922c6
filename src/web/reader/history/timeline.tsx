import type { VNode } from 'preact';
import { formatDateTime, formatExactTime } from '../../shared/format/time.js';
import type { HistoryItem } from '../api/types.js';
import { describe } from './describe.js';
import { Difference, type Piece } from './difference.js';
import './timeline.css';

interface Revision {
  diff?: { title?: Piece[]; content?: Piece[] };
  previous?: Record<string, unknown>;
}

const FIELD_NAMES: Partial<Record<string, string>> = {
  url: 'link',
  publishedAt: 'date',
  enclosures: 'attachments',
  imageUrl: 'picture',
  commentsUrl: 'link to comments',
};

function Edit({ diff, previous = {} }: Revision): VNode {
  return (
    <>
      {diff?.title && <Difference pieces={diff.title} />}
      {diff?.content && <Difference pieces={diff.content} html />}
      {Object.entries(previous).map(([field, old]) => (
        <p key={field} class="muted small">
          The {FIELD_NAMES[field] ?? field} changed
          {typeof old === 'string' && ` from ${field === 'publishedAt' ? formatDateTime(old) : old}`}.
        </p>
      ))}
    </>
  );
}

/** The items of a history, in the order given, with each edit as a difference. */
export function Timeline({ items }: { items: HistoryItem[] }): VNode {
  return (
    <ol class="timeline">
      {items.map((item, index) => (
        <li key={index}>
          <p class="timeline-line">
            <span>{describe(item)}</span>
            <time class="muted small" dateTime={item.at}>
              {formatExactTime(item.at)}
            </time>
          </p>
          {item.type === 'EntryRevised' && <Edit {...(item.data as Revision)} />}
        </li>
      ))}
    </ol>
  );
}

import type { VNode } from 'preact';
import { hrefOf } from '../../shared/router.js';
import { Button } from '../../shared/ui/button.js';
import { api } from '../api/client.js';
import type { Entry } from '../api/types.js';
import { entries } from '../state/entries.js';

/** The entries that the user has asked to translate. An entry does not tell a skipped stage from one never asked for. */
const askedToTranslate = new Set<string>();

async function process(id: string, stages?: string[]): Promise<void> {
  const askedAt = performance.now();
  const entry = await api.post<Entry>(`userfeed/${id}/process`, { stages });
  // The results may have arrived before this answer did, so the entry is loaded once more.
  entries.receive([entry], 'stale', askedAt);
}

export function fetchFullText(id: string): Promise<void> {
  return process(id, []);
}

/** The full text, and every stage. */
export function analyse(id: string): Promise<void> {
  askedToTranslate.add(id);
  return process(id);
}

export function ProcessingStatus({ entry: { id, processing } }: { entry: Entry }): VNode {
  const { status, error, fullText, translation } = processing ?? {};
  const hasPage = error?.stage !== 'scrape';
  return (
    <div role="status" class="processing-status">
      {status === 'pending' && <p class="callout">{fullText ? 'Analysing the text…' : 'Fetching the full text…'}</p>}
      {status === 'completed' && !translation && askedToTranslate.has(id) && (
        <p class="callout">
          No translation: the text is already in the server's language, or the server cannot translate it.
        </p>
      )}
      {error && (
        <div class="callout warning row">
          <span>
            {hasPage ? 'The text could not be analysed in full.' : 'The page could not be fetched.'} {error.message}
          </span>
          <Button onClick={() => process(id, hasPage ? [error.stage] : [])}>Try again</Button>
        </div>
      )}
    </div>
  );
}

interface AnalysisProps {
  keywords?: { phrase: string }[] | null;
  sentiment?: { score: number; label: string } | null;
}

export function Analysis({ keywords, sentiment }: AnalysisProps): VNode {
  return (
    <>
      {keywords && keywords.length > 0 && (
        <p class="row">
          <span class="muted small">Keywords</span>
          {keywords.map(({ phrase }) => (
            <a key={phrase} class="badge" href={hrefOf(['all'], { q: `"${phrase.replaceAll('"', ' ')}"` })}>
              {phrase}
            </a>
          ))}
        </p>
      )}
      {sentiment && (
        <p class="row">
          <span class="muted small">Sentiment</span>
          <span class="badge">
            {sentiment.label}, {sentiment.score.toFixed(2)}
          </span>
        </p>
      )}
    </>
  );
}

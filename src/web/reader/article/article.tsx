import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { formatDateTime } from '../../shared/format/time.js';
import { hrefOf } from '../../shared/router.js';
import { Button } from '../../shared/ui/button.js';
import { sourcesById } from '../state/catalog.js';
import { type KnownEntry, titleOf } from '../state/entries.js';
import { SourceIcon } from '../parts/source-icon.js';
import { Tabs } from '../parts/tabs.js';
import { directionOf } from '../text/direction.js';
import { hostOf, NEW_TAB, webAddress } from '../text/links.js';
import { PlainText, RichText } from '../text/rich-text.js';
import { Comments } from './comments.js';
import { Enclosures, isPlayable } from './enclosures.js';
import { HistoryNotes } from './entry-history.js';
import { Analysis, fetchFullText, ProcessingStatus } from './full-text.js';

/** Comments and history are asked for only when the user stays on an article. */
const STAY_MS = 250;
/** Under this much HTML, the feed probably gives only a summary. */
const SUMMARY_LENGTH = 1200;

type Version = 'feed' | 'full' | 'translation';

function useHasStayed(): boolean {
  const [hasStayed, setHasStayed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setHasStayed(true), STAY_MS);
    return () => clearTimeout(timer);
  }, []);
  return hasStayed;
}

function versionsOf({ processing, source }: KnownEntry): [Version, string][] {
  const versions: [Version, string][] = [['feed', source ? 'From the feed' : 'Original']];
  if (processing?.fullText) versions.push(['full', 'Full text']);
  if (processing?.translation) versions.push(['translation', 'Translation']);
  return versions;
}

/** With `past`, the entry is as it was on an earlier day, and nothing can be done to it. */
export function Article({ entry, past }: { entry: KnownEntry; past: boolean }): VNode {
  const { processing, content, labels, tags } = entry;
  const [chosen, choose] = useState<Version>();
  const showsExtras = useHasStayed() && !past && entry.text !== 'missing';
  const source = sourcesById.value.get(entry.source ?? '');
  const versions = versionsOf(entry);
  const version = chosen ?? (processing?.fullText ? 'full' : 'feed');
  const translation = version === 'translation' ? processing?.translation : undefined;
  const title = translation?.title ?? titleOf(entry);
  const html = (version === 'full' ? processing?.fullText : content) ?? '';
  const url = webAddress(entry.url);
  const commentsUrl = webAddress(entry.commentsUrl);
  const date = entry.publishedAt ?? entry.discoveredAt;
  const isSummary = !past && url && !processing && html.length < SUMMARY_LENGTH && !entry.enclosures.some(isPlayable);

  return (
    <article class="article">
      <header class="article-header">
        {source ? (
          <a class="article-source" href={hrefOf(['source', source.id])}>
            <SourceIcon source={source} />
            <bdi>{source.name}</bdi>
          </a>
        ) : (
          <p class="article-source">{hostOf(entry.url)}</p>
        )}
        <h2 id="article-title" class={entry.title || !source ? undefined : 'visually-hidden'} dir={directionOf(title)}>
          {url && entry.title ? (
            <a href={url} {...NEW_TAB}>
              {title}
            </a>
          ) : (
            title
          )}
        </h2>
        <p class="byline">
          {entry.author && <bdi>{entry.author}</bdi>}
          <time dateTime={date}>{formatDateTime(date)}</time>
          {labels.map((label) => (
            <a key={label} class="badge accent" href={hrefOf(['label', label])}>
              {label}
            </a>
          ))}
          {entry.duplicateOf && <a href={hrefOf(['all'], { entry: entry.duplicateOf })}>Earlier in another source</a>}
          {showsExtras && <HistoryNotes entry={entry} />}
        </p>
        {versions.length > 1 && <Tabs label="Version" tabs={versions} chosen={version} onChoose={choose} />}
        {!past && <ProcessingStatus entry={entry} />}
      </header>
      {entry.text === 'missing' ? (
        <p class="loading">Loading…</p>
      ) : (
        <>
          {entry.enclosures.length > 0 && <Enclosures entry={entry} />}
          {translation ? (
            <PlainText text={translation.text} language={translation.targetLanguage} />
          ) : (
            <RichText html={html} language={source?.language} entry={entry} />
          )}
          <footer class="article-footer stack">
            {(isSummary || commentsUrl) && (
              <p class="row">
                {isSummary && (
                  <Button icon="document" onClick={() => fetchFullText(entry.id)}>
                    Fetch the full text
                  </Button>
                )}
                {commentsUrl && (
                  <a class="button" href={commentsUrl} {...NEW_TAB}>
                    Discussion on {hostOf(commentsUrl)}
                  </a>
                )}
              </p>
            )}
            {tags.length > 0 && (
              <p class="row">
                <span class="muted small">Tags</span>
                {tags.map((tag) => (
                  <a key={tag} class="badge" href={hrefOf(['all'], { q: `tag:"${tag.replaceAll('"', ' ')}"` })}>
                    {tag}
                  </a>
                ))}
              </p>
            )}
            <Analysis keywords={processing?.keywords} sentiment={processing?.sentiment} />
            {showsExtras && <Comments entryId={entry.id} />}
          </footer>
        </>
      )}
    </article>
  );
}

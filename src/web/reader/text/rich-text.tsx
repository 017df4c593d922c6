import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { directionOf } from './direction.js';
import { offerPlayers, playButton, playerFor } from './embeds.js';
import { followInnerLink, prepareLinks } from './links.js';
import { proxyMedia } from './media.js';
import { sanitise } from './sanitise.js';
import { TEX } from './tex-pattern.js';
import './rich-text.css';

interface RichTextProps {
  html: string;
  language?: string | null;
  entry?: { id: string; url: string | null; imageUrl: string | null };
}

function setDirections(root: ParentNode, main: string): void {
  for (const block of root.querySelectorAll<HTMLElement>('p, ul, ol, blockquote, h1, h2, h3, h4')) {
    const text = block.textContent;
    if (text.length > 20 && !block.closest('[dir]') && directionOf(text) !== main) block.dir = directionOf(text);
  }
}

/** Wide tables and code scroll by themselves, also by keyboard. */
function makeScrollable(root: ParentNode): void {
  for (const table of root.querySelectorAll('table')) {
    const frame = Object.assign(table.ownerDocument.createElement('div'), { className: 'table-frame', tabIndex: 0 });
    table.replaceWith(frame);
    frame.append(table);
  }
  for (const code of root.querySelectorAll('pre')) code.tabIndex = 0;
}

/** Puts the entry's own video or picture first, if the text has none. */
function addLead(fragment: DocumentFragment, { url, imageUrl }: NonNullable<RichTextProps['entry']>): void {
  const player = fragment.querySelector('.play-embed') ? undefined : playerFor(url);
  const image =
    imageUrl && !fragment.querySelector('img, video') ? fragment.ownerDocument.createElement('img') : undefined;
  image?.setAttribute('src', imageUrl ?? '');
  image?.classList.add('lead-image');
  if (player) fragment.prepend(playButton(player, image));
  if (image) fragment.prepend(image);
}

/** Shows a publisher's HTML. */
export function RichText({ html, language, entry }: RichTextProps): VNode {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const root = element.current;
    if (!root) return;
    const fragment = sanitise(html);
    const text = fragment.textContent;
    root.dir = directionOf(text);
    setDirections(fragment, root.dir);
    makeScrollable(fragment);
    prepareLinks(fragment);
    offerPlayers(fragment);
    if (entry) addLead(fragment, entry);
    const leaving = new AbortController();
    void proxyMedia(fragment, leaving.signal, entry?.id);
    root.replaceChildren(fragment);
    // Formulas stay readable as TeX if their renderer cannot be loaded.
    if (TEX.test(text)) import('./formulas.js').then(({ renderFormulas }) => renderFormulas(root), console.warn);
    return () => leaving.abort();
  }, [html]);
  return (
    <div
      class="rich-text"
      lang={language ?? undefined}
      ref={element}
      onClick={(event) => followInnerLink(event, event.currentTarget)}
    />
  );
}

/** Shows text that has no markup, with its line breaks. */
export function PlainText({ text, language }: { text: string; language?: string | null }): VNode {
  return (
    <div class="rich-text" lang={language ?? undefined} dir={directionOf(text)}>
      {text.split(/\n{2,}/).map((paragraph, index) => (
        <p key={index} class="keeps-lines">
          {paragraph}
        </p>
      ))}
    </div>
  );
}

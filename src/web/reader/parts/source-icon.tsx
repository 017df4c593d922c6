import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import type { Source } from '../api/types.js';

/** The icons that failed to load, so that each row of a list does not ask for them again. */
const missing = signal(new Set<string>());

function hueOf(name: string): number {
  return [...name].reduce((hue, letter) => (hue * 31 + letter.charCodeAt(0)) % 360, 0);
}

/** The site's icon, or else the source's initial on a colour of its own. */
export function SourceIcon({ source: { iconUrl, name } }: { source: Source }): VNode {
  if (iconUrl && !missing.value.has(iconUrl)) {
    // The address begins with PUBLIC_URL, and the page may have been opened at another.
    const path = iconUrl.slice(iconUrl.lastIndexOf('icons/'));
    return (
      <img
        class="source-icon"
        loading="lazy"
        src={path}
        alt=""
        onError={() => (missing.value = new Set(missing.value).add(iconUrl))}
      />
    );
  }
  const initial = /[\p{L}\p{N}]/u.exec(name)?.[0];
  return <span class="source-icon" aria-hidden="true" data-initial={initial} style={{ '--hue': hueOf(name) }} />;
}

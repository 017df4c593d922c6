import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Source } from '../api/types.js';

function hueOf(name: string): number {
  return [...name].reduce((hue, letter) => (hue * 31 + letter.charCodeAt(0)) % 360, 0);
}

/** The site's icon, or else the source's initial on a colour of its own. */
export function SourceIcon({ source: { iconUrl, name } }: { source: Source }): VNode {
  const [broken, setBroken] = useState<string>();
  if (iconUrl && iconUrl !== broken) {
    // The address begins with PUBLIC_URL, and the page may have been opened at another.
    const path = iconUrl.slice(iconUrl.lastIndexOf('icons/'));
    return <img class="source-icon" loading="lazy" src={path} alt="" onError={() => setBroken(iconUrl)} />;
  }
  const initial = /[\p{L}\p{N}]/u.exec(name)?.[0];
  return <span class="source-icon" aria-hidden="true" data-initial={initial} style={{ '--hue': hueOf(name) }} />;
}

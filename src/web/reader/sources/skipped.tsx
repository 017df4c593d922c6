import type { VNode } from 'preact';
import { Item } from '../parts/page.js';

/** What an import left out, and why. */
export function Skipped({ skipped }: { skipped: { url: string; reason: string }[] }): VNode {
  return (
    <ul class="items">
      {skipped.map(({ url, reason }, index) => (
        <Item key={index} title={url || reason} detail={url && reason} />
      ))}
    </ul>
  );
}

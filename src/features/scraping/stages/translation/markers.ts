/**
 * Markers stand in a text for what a provider must not change: `<1>…</1>` for a link or an emphasis, and `<2/>` for
 * code or an image. They have no letters, so no engine takes one for a word. Some engines put spaces into them.
 */
const MARKER = /(<\s?\/?\s?\d{1,6}\s?\/?\s?>)/;

export interface Marker {
  id: number;
  kind: 'open' | 'close' | 'whole';
}

export const markerText = ({ id, kind }: Marker): string =>
  kind === 'open' ? `<${id}>` : kind === 'close' ? `</${id}>` : `<${id}/>`;

/** A text as its markers and the runs between them. */
export function splitAtMarkers(text: string): (string | Marker)[] {
  return text
    .split(MARKER)
    .map((part, at): string | Marker => {
      if (at % 2 === 0) return part;
      const kind = /^<\s?\//.test(part) ? 'close' : part.includes('/') ? 'whole' : 'open';
      return { id: Number(part.replace(/\D/g, '')), kind };
    })
    .filter((part) => part !== '');
}

/** Whether a translation has each marker of its original, in an order that makes sense, and no pair that it has emptied. */
export function keepsMarkers(original: string, translation: string): boolean {
  const [before, after] = [markersIn(original), markersIn(translation)];
  if (before.length === 0 && after.length === 0) return true;
  const [expected, found] = [before.map(markerText), after.map(markerText)];
  if (emptyPairs(translation) > emptyPairs(original)) return false;
  return found.join() === expected.join() || (found.sort().join() === expected.sort().join() && isNested(after));
}

const markersIn = (text: string): Marker[] => splitAtMarkers(text).filter((part) => typeof part !== 'string');

const emptyPairs = (text: string): number => text.match(/<\s?\d+\s?>\s*<\s?\//g)?.length ?? 0;

function isNested(markers: Marker[]): boolean {
  const open: number[] = [];
  for (const { id, kind } of markers) {
    if (kind === 'open') open.push(id);
    if (kind === 'close' && open.pop() !== id) return false;
  }
  return open.length === 0;
}

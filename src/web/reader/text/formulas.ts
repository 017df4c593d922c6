import temml from 'temml';
import { TEX } from './tex-pattern.js';

function render(tex: string, displayMode: boolean): Element | undefined {
  const holder = document.createElement('span');
  try {
    temml.render(tex, holder, { displayMode, throwOnError: true, maxSize: [20, 200] });
    return holder;
  } catch {
    return undefined;
  }
}

/** Turns TeX in the text into MathML. What is in code, or is not valid TeX, stays as it was written. */
export function renderFormulas(root: Element): void {
  root.normalize();
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts: Text[] = [];
  while (walker.nextNode()) texts.push(walker.currentNode as Text);
  for (const text of texts) {
    if (text.parentElement?.closest('pre, code, math')) continue;
    // From the last to the first, so that each cut leaves the earlier positions right.
    for (const match of [...text.data.matchAll(new RegExp(TEX, 'g'))].reverse()) {
      const [whole, inline, bracketed, dollars] = match;
      const formula = render(inline ?? bracketed ?? dollars ?? '', inline === undefined);
      if (!formula) continue;
      const written = text.splitText(match.index);
      written.splitText(whole.length);
      written.replaceWith(formula);
    }
  }
}

import type { Rule } from '../rule.js';
import type { Attributes, Page } from '../tree.js';
import { ariaTables } from './aria-tables.js';
import { checkboxes } from './checkboxes.js';
import { codeBlocks } from './code/code-blocks.js';
import { embeds } from './embeds.js';
import { formulas } from './formulas/formulas.js';
import { lazyMedia, noscriptMedia } from './lazy-media.js';
import { styledScripts } from './styled-scripts.js';

/** In order: a `noscript` may hold a lazy image or a player. */
const RULES: Rule[] = [formulas, styledScripts, codeBlocks, ariaTables, checkboxes, noscriptMedia, lazyMedia, embeds];

/** Whether HTML with this start tag needs `normalise`. */
export function needsNormalising(tag: string, attributes: Attributes, parentTag: string | undefined): boolean {
  return RULES.some((rule) => rule.isSign(tag, attributes, parentTag));
}

/** Rewrites what depends on a publisher's scripts and styles, so that it means the same without them. */
export function normalise({ root, elements }: Page): void {
  const needed = RULES.filter((rule) =>
    elements.some(({ tag, attributes, parent }) => rule.isSign(tag, attributes, parent?.tag)),
  );
  for (const rule of needed) rule.rewrite(root);
}

import type { Attributes, PageElement } from './tree.js';

/** Rewrites the ways in which publishers mark up one kind of content into one plain form. */
export interface Rule {
  /** Whether a start tag shows that the rule may have work to do. It is asked of every tag, so it must be quick. */
  isSign(tag: string, attributes: Attributes, parentTag: string | undefined): boolean;
  /** Takes time in proportion to the size of the tree. */
  rewrite(root: PageElement): void;
}

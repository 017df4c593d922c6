import type { Element } from 'hast';
import { type Handle, toMdast } from 'hast-util-to-mdast';
import type { BlockContent, FootnoteDefinition } from 'mdast';
import { gfmToMarkdown } from 'mdast-util-gfm';
import { type Options, toMarkdown } from 'mdast-util-to-markdown';
import type { PageElement } from '../../../../platform/html/tree.js';
import { NOTE, NOTE_MARK } from './notes.js';
import { TEX, toMarkdownHast } from './markdown-hast.js';

const STYLE: Options = {
  bullet: '-',
  rule: '-',
  // The library's own form of a line break is a backslash, which shows as text at the end of a block.
  handlers: { break: () => '  \n' },
  extensions: [gfmToMarkdown({ tablePipeAlign: false })],
};

const valueOf = ({ properties }: Element): string => String(properties.value);

/** GitHub-flavoured Markdown in which the page's own text can never act as markup. */
export function renderMarkdown(root: PageElement, baseUrl: string): string {
  const notes: FootnoteDefinition[] = [];
  const handlers: Record<string, Handle> = {
    // An `html` node is written as it is, without escapes. `hName` tells the converter that it belongs in a paragraph.
    [TEX]: (_, node) => ({ type: 'html', value: valueOf(node), data: { hName: 'span' } }),
    [NOTE_MARK]: (_, node) => ({ type: 'footnoteReference', identifier: valueOf(node) }),
    [NOTE](state, node) {
      const children = state.toFlow(state.all(node)) as BlockContent[];
      notes.push({ type: 'footnoteDefinition', identifier: valueOf(node), children });
    },
  };
  const tree = toMdast({ type: 'root', children: toMarkdownHast(root, baseUrl) }, { handlers });
  const children = tree.type === 'root' ? tree.children : [tree];
  return toMarkdown({ type: 'root', children: [...children, ...notes] }, STYLE).trim();
}

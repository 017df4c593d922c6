import {
  childElements,
  createElement,
  findAll,
  findWithin,
  type PageElement,
  prune,
  rawText,
  textWithin,
  walk,
} from '../../tree.js';

const MAX_TABS = 20;

const isPre = ({ tag }: PageElement): boolean => tag === 'pre';
const isThemed = (element: PageElement | null): boolean =>
  /dark|light\b/i.test(`${element?.attributes.class} ${element?.attributes['data-theme']}`.replaceAll('highlight', ''));

/** Takes away whatever could hide an element, and of its classes keeps only the language. */
function show(element: PageElement): void {
  const { attributes } = element;
  attributes.hidden = attributes.style = undefined;
  attributes.class = /\blang(?:uage)?-\S+/.exec(attributes.class ?? '')?.[0];
}

/** Some sites write each block twice, in light and in dark colours, and hide one by a style. */
export function dropThemeCopies(root: PageElement): void {
  const blocks = findAll(root, isPre);
  const copies = new Set<PageElement>();
  for (const [index, block] of blocks.entries()) {
    const first = blocks[index - 1];
    if (!first || copies.has(first)) continue;
    const areSiblings = first.parent === block.parent;
    const [firstBox, box] = areSiblings ? [first, block] : [first.parent, block.parent];
    if (!firstBox || firstBox.parent !== box?.parent || ![first, block, firstBox, box].some(isThemed)) continue;
    if (rawText(first) !== rawText(block)) continue;
    copies.add(block);
    show(first);
    show(firstBox);
  }
  if (copies.size > 0) prune(root, (element) => copies.has(element));
}

/** Examples behind tabs are all shown, each under the label of its tab. */
export function labelTabs(root: PageElement): void {
  labelTabsIn(root);
  walk(root, (element) => !isPre(element) && (labelTabsIn(element), true));
}

function labelTabsIn(parent: PageElement): void {
  const siblings = childElements(parent);
  for (const [index, bar] of siblings.entries()) {
    const next = siblings[index + 1];
    const tabs = next ? tabsOf(bar) : [];
    if (!next || tabs.length === 0) continue;
    const panels = [siblings.slice(index + 1, index + 1 + tabs.length), itemsOf(next)].find(
      (boxes) => boxes.length === tabs.length && boxes.every((box) => findWithin(box, 6, isPre)),
    );
    if (!panels) continue;
    panels.forEach((panel, place) => {
      const label = createElement('p', [textWithin(tabs[place] ?? '', 4).trim()]);
      const content = isPre(panel) ? [createElement('pre', panel.children)] : panel.children;
      Object.assign(panel, { tag: 'div', children: [label, ...content] });
      for (const each of childElements(panel)) each.parent = panel;
      show(panel);
    });
    bar.children = [];
    // Names such as `tabs-nav` would have the examples taken for navigation.
    if (!panels.includes(next)) show(next);
  }
}

/** The children of a box, or of the box that it wraps. */
function itemsOf(box: PageElement, wrappers = 2): PageElement[] {
  const items = childElements(box).filter(({ tag }) => tag !== 'input');
  return items[0] && items.length === 1 && wrappers > 0 ? itemsOf(items[0], wrappers - 1) : items;
}

function tabsOf(bar: PageElement): PageElement[] {
  const items = itemsOf(bar);
  if (items.length < 2 || items.length > MAX_TABS) return [];
  const isNamedTabs = /\btabs?\b/i.test(bar.attributes.class ?? '');
  const isTab = ({ tag, attributes }: PageElement): boolean =>
    attributes.role === 'tab' || tag === 'label' || (isNamedTabs && (tag === 'button' || tag === 'a'));
  return items.every((item) => findWithin(item, 1, isTab) && textWithin(item, 4).trim().length < 80) ? items : [];
}

import { classTest } from '../../elements.js';
import { childElements, type PageElement, replaceAll, textWithin, walk } from '../../tree.js';

const COPY_LABEL = /^(?:(?:copy|copied)(?: code| to clipboard)?[!.]?\s*){1,2}$/i;
const isFramePart = classTest('toolbar lang language-label');

export function dropCopyButtons(root: PageElement): void {
  replaceAll(root, (element) => {
    const { tag, attributes } = element;
    const isNamed = /copy|clipboard/i.test(`${tag} ${attributes.class}`);
    if (!isNamed && tag !== 'button') return undefined;
    return (isNamed && tag === 'button') || COPY_LABEL.test(textWithin(element, 4).trim()) ? [] : undefined;
  });
}

/**
 * A highlighter's frame around a block loses its toolbar. It also loses that word from its class, by which it
 * would be taken for a part of the site's navigation.
 */
export function clearFrames(root: PageElement): void {
  walk(root, (frame) => {
    const { tag, attributes } = frame;
    if (tag !== 'div' || !/code|highlight|language-/i.test(attributes.class ?? '')) return tag !== 'pre';
    if (childElements(frame).filter((child) => child.tag === 'pre').length !== 1) return true;
    frame.children = frame.children.filter((child) => typeof child === 'string' || !isFramePart(child.attributes));
    attributes.class = attributes.class?.replaceAll('toolbar', '');
    return true;
  });
}

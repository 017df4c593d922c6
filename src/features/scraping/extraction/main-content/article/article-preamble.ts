import { singleSpaced } from '../../../../../platform/html/characters.js';
import {
  isBlock,
  isElement,
  isHeading,
  lineage,
  type PageElement,
  rawText,
  walk,
} from '../../../../../platform/html/tree.js';
import { isBoilerplate, type Measures } from '../measuring/measure.js';

/** The text that comes before the article starts: whatever precedes the headline, and then lines that give a date. */
export function findPreamble(
  body: PageElement,
  headline: PageElement | undefined,
  measure: Measures,
  prose: number,
): Set<PageElement> {
  const preamble = new Set<PageElement>();
  const aroundHeadline = new Set(lineage(headline));
  let beforeHeadline = body.children.some((child) => isElement(child) && aroundHeadline.has(child));
  let proseBeforeHeadline = 0;
  let started = false;
  walk(body, (element) => {
    const own = measure(element);
    if (element === headline) beforeHeadline = false;
    if (started || element === headline || own.size === 0 || isBoilerplate(own)) return false;
    if (aroundHeadline.has(element) && (element.tag !== 'header' || own.prose > prose / 2)) return true;
    if (beforeHeadline) {
      if (aroundHeadline.has(element)) beforeHeadline = false;
      proseBeforeHeadline += own.prose;
      started = proseBeforeHeadline > prose * 0.6;
      if (started) preamble.clear();
      else preamble.add(element);
      return false;
    }
    if (element.holdsBlocks) return !/^(?:table|ul|ol|dl|blockquote)$/.test(element.tag);
    if (isBlock(element) && !isHeading(element) && own.size < 120 && isDateLine(singleSpaced(rawText(element))))
      preamble.add(element);
    else started = own.prose > 50;
    return false;
  });
  return preamble;
}

const isDateLine = (text: string): boolean =>
  /\b\d{1,4}[./-]\d\d?[./-]\d{2,4}\b|\b\d\d?(?:th|st|nd|rd)?[ ,.]+(?:\p{L}+\.?,? )?20\d\d\b/u.test(text) &&
  !/[.!?:]["”]?$/.test(text);

import { singleSpaced } from '../../../platform/html/characters.js';
import { lineage, type PageElement, textWithin, walk } from '../../../platform/html/tree.js';
import { roleOf } from '../extraction/main-content/measuring/boilerplate.js';
import { isThing, listOf, type StructuredData } from '../extraction/metadata/structured-data.js';
import { renderText } from '../extraction/rendering/render-text.js';

const CURRENCY = String.raw`(?:\p{Sc}|\b(?:USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|SEK|NOK|DKK|PLN|kr|Rs)\b\.?|zł)`;
const AMOUNT = new RegExp(String.raw`${CURRENCY}\s?\d|\d\s?${CURRENCY}`, 'u');
const OTHER_PRODUCTS = /related|recommend|upsell|cross-?sell|recently|similar|cart-|minicart/i;
const LONGEST_LINE = 100;
/** A price, the former one and a saving. Any further down are more often those of other products. */
const MAX_PRICES = 3;

/**
 * The first short lines with a price after the headline, and any other price that the page's JSON-LD offers. A product's
 * description can pass for an article, and extraction then leaves out the price beside it.
 */
export function findPrices(root: PageElement, headline: PageElement | undefined, data: StructuredData): string[] {
  const aroundHeadline = new Set(lineage(headline));
  const prices: string[] = [];
  let isPastHeadline = !headline;
  walk(root, (element) => {
    isPastHeadline ||= element === headline;
    if (aroundHeadline.has(element)) return true;
    if (!isPastHeadline || prices.length === MAX_PRICES || isElsewhere(element)) return false;
    if (element.holdsBlocks) return true;
    if (AMOUNT.test(textWithin(element, 6))) {
      const line = singleSpaced(renderText(element));
      if (line.length <= LONGEST_LINE) prices.push(line);
    }
    return false;
  });
  const digitsOf = (line: string): string => line.replace(/[.,]0+\b|\D/g, '');
  const shown = prices.map(digitsOf).join(' ');
  return [...new Set(prices), ...offeredPrices(data).filter((line) => !shown.includes(digitsOf(line)))];
}

/** A shop may put its price in an `aside`, so one that is named for buying is part of the page. */
function isElsewhere(element: PageElement): boolean {
  const { class: classes = '', id = '' } = element.attributes;
  const role = roleOf(element);
  if (role === 'hidden' || role === 'comments' || element.tag === 'a' || OTHER_PRODUCTS.test(`${classes} ${id}`))
    return true;
  return role === 'peripheral' && !/price|buy|purchase|product/i.test(`${classes} ${id}`);
}

function offeredPrices({ things }: StructuredData): string[] {
  const offers = things.flatMap(({ offers }) => listOf(offers)).filter(isThing);
  const lines = offers.flatMap(({ price, lowPrice, priceCurrency }) => {
    const parts = [price ?? lowPrice, priceCurrency].map((part) =>
      typeof part === 'string' || typeof part === 'number' ? part : '',
    );
    return parts[0] === '' ? [] : singleSpaced(`Price: ${parts.join(' ')}`).slice(0, LONGEST_LINE);
  });
  return [...new Set(lines)].slice(0, MAX_PRICES);
}

import { singleSpaced } from '../../../../platform/html/characters.js';
import { isHeading, type PageElement, rawText } from '../../../../platform/html/tree.js';
import type { Measure } from './measuring/measure.js';

const BUTTON_NAME = /\bbtn|button/i;
const WIDGET_NAME = /(?<![a-z])action|overlay|popover|tooltip|dropdown|drawer/i;
const FILTER_NAME = /filter|facet|\bsort/i;
const BUTTON_LABEL =
  /^(?:add to \w+|quick (?:view|shop|add|buy|look)|(?:read|learn|see|view|show|load|find out) (?:more|all|less|details|product|collection)|(?:shop|buy|book|order|apply) now|(?:select|choose) options?|compare|loading|sort by|filters?|close|previous|next|skip to .*|share)\W*$/i;

/** Whether an element is there to be clicked and not read: a button, a form's option, a filter. `name` is its class and id. */
export function isControl(element: PageElement, name: string, { size, prose }: Measure): boolean {
  const { tag, holdsBlocks, parent } = element;
  if (tag === 'label' || tag === 'fieldset') return true;
  // A cell, a heading or a part of a sentence is content even if it reads "Next", and so is a picture in an overlay.
  if (size === 0 || !parent?.holdsBlocks || isHeading(element) || /^(?:t[dh]|d[td]|pre)$/.test(tag)) return false;
  if (size < 50 && BUTTON_NAME.test(name)) return true;
  if (size < 200 && WIDGET_NAME.test(name)) return true;
  if (prose < size * 0.1 && FILTER_NAME.test(name)) return true;
  return size < 30 && !holdsBlocks && BUTTON_LABEL.test(singleSpaced(rawText(element)));
}

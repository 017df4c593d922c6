import type { Rule } from '../rule.js';
import { type Attributes, replaceAll } from '../tree.js';

const isCheckbox = (tag: string, { type }: Attributes, parentTag: string | undefined): boolean =>
  tag === 'input' && type?.toLowerCase() === 'checkbox' && (parentTag === 'td' || parentTag === 'li');

/** Form controls are removed, but in a table or a task list a checkbox that cannot be changed states a fact. */
export const checkboxes: Rule = {
  isSign: isCheckbox,
  rewrite: (root) =>
    replaceAll(root, ({ tag, attributes, parent }) =>
      isCheckbox(tag, attributes, parent?.tag) && attributes.disabled !== undefined
        ? [attributes.checked === undefined ? '☐' : '☑']
        : undefined,
    ),
};

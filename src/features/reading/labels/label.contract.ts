import { z } from 'zod';
import { text } from '../../../platform/http/fields.js';
import { MAX_LABELS } from '../reader/mark.decisions.js';

export { MAX_LABELS };
export const MAX_LABEL_NAME = 200;

export const labelName = text(MAX_LABEL_NAME)
  // An address cannot have either as a part of its path.
  .refine((name) => name !== '.' && name !== '..', 'must not be one or two dots')
  .normalize();

/** A form sends a list of one as a string, and an empty list as an empty field. */
export const labelNames = z.preprocess(
  (value) => (value === '' ? [] : typeof value === 'string' ? [value] : value),
  z.array(labelName).max(MAX_LABELS),
);

export const labelBody = z.object({ name: labelName });

export const labelSchema = z.object({ name: z.string(), entries: z.int(), unread: z.int() }).meta({ id: 'Label' });
export type Label = z.infer<typeof labelSchema>;

import { StepError } from './step-error.js';

export const UNREADABLE_CODES = ['too_complex', 'pdf_no_text', 'pdf_encrypted', 'pdf_broken'] as const;
export type UnreadableCode = (typeof UNREADABLE_CODES)[number];

/** A document arrived but gives no result, and would give none at another attempt. */
export class UnreadableError extends StepError<UnreadableCode> {}

import { StepError } from '../../common/step-error.js';

export const TRANSLATION_ERROR_CODES = [
  /** The provider is out of reach, slow, overloaded (429) or failing (5xx). Retryable, unless its certificate is bad. */
  'translation_unavailable',
  /** It refused the API key. Final. */
  'translation_unauthorized',
  /** The account's quota is spent. Final. */
  'translation_quota',
  /** It refused the request: an unsupported language, an unknown model, a wrong URL. Final. */
  'translation_rejected',
  /** Its answer is malformed, empty or stops short. Final. */
  'translation_incomplete',
  /** The text is over a million characters. Final. */
  'translation_too_long',
] as const;

export type TranslationErrorCode = (typeof TRANSLATION_ERROR_CODES)[number];

/** Why a text was not translated. */
export class TranslationError extends StepError<TranslationErrorCode> {}

import { z } from 'zod';
import { TRANSLATION_ERROR_CODES } from './translation/translation-error.js';
import { defineStage } from './stage.js';

export default defineStage({
  result: z.object({
    sourceLanguage: z.string().nullable(),
    targetLanguage: z.string(),
    provider: z.string(),
    title: z.string().nullable(),
    text: z.string(),
  }),
  errorCodes: TRANSLATION_ERROR_CODES,
  run: ({ content: { title, text, language }, targetLanguage, signal, translator }) =>
    translator.translate({ title, text, sourceLanguage: language, targetLanguage, signal }),
});

import { z } from 'zod';
import { withScript } from './translation/languages.js';
import type { renderTranslated, textToTranslate } from './translation/page-text.js';
import { TRANSLATION_ERROR_CODES } from './translation/translation-error.js';
import { defineStage } from './stage.js';

const PAGE_TEXT = new URL('./translation/page-text.js', import.meta.url);

export default defineStage({
  result: z.object({
    sourceLanguage: z.string().nullable(),
    targetLanguage: z.string(),
    provider: z.string(),
    title: z.string().nullable(),
    text: z.string(),
    markdown: z
      .string()
      .optional()
      .describe("With the page's structure, links and code. Results that an earlier version stored lack it."),
  }),
  errorCodes: TRANSLATION_ERROR_CODES,
  async run({ content: { title, html, markdown, url, language }, targetLanguage, signal, translator, inWorker }) {
    const languages = { sourceLanguage: withScript(language, markdown), targetLanguage };
    // Most pages are already in the target language, and need not be parsed.
    const skipped = await translator.whyNot(languages);
    if (skipped) return { skipped };
    const text = await inWorker<typeof textToTranslate>(PAGE_TEXT, 'textToTranslate', { html, url });
    const result = await translator.translate({ title, text, ...languages, signal });
    if ('skipped' in result) return result;
    const page = { html, url, markdown, translation: result.text };
    return { ...result, ...(await inWorker<typeof renderTranslated>(PAGE_TEXT, 'renderTranslated', page)) };
  },
});

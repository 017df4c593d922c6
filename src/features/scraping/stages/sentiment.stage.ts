import { z } from 'zod';
import type { Article, scoreSentiment } from './sentiment/sentiment.js';
import { parseLanguage } from './translation/languages.js';
import { TRANSLATION_ERROR_CODES, TranslationError } from './translation/translation-error.js';
import { defineStage, type StageInput } from './stage.js';
import translationStage from './translation.stage.js';

const SENTIMENT = new URL('./sentiment/sentiment.js', import.meta.url);
/** Providers charge by the character, and a mean over more sentences than this hardly moves. */
const MAX_TRANSLATED_CHARACTERS = 10_000;

/** The lexicon is English, so a page in another language is scored through a translation. */
export default defineStage({
  result: z.object({ score: z.number().min(-1).max(1), label: z.enum(['positive', 'neutral', 'negative']) }),
  errorCodes: TRANSLATION_ERROR_CODES,
  waitsFor: (language) => (language === 'en' ? [] : ['translation']),
  async run(input) {
    const { text, language } = input.content;
    if (text === '') return { skipped: 'The page has no text.' };
    const english = language === 'en' ? input.content : await inEnglish(input);
    if (!('skipped' in english)) {
      return input.inWorker<typeof scoreSentiment>(SENTIMENT, 'scoreSentiment', {
        title: english.title,
        text: english.text,
      });
    }
    const page = language ? `is in "${language}"` : 'is in no language that could be told';
    return { skipped: `Sentiment is scored in English, and the page ${page}. ${english.skipped}` };
  },
});

/** The task's own translation if that is into English, and otherwise one made for this stage. */
async function inEnglish(input: StageInput): Promise<Article | { skipped: string }> {
  const { content, earlier, stages, targetLanguage, translator, signal } = input;
  const languages = { sourceLanguage: content.language, targetLanguage: 'en' };
  const translation = translationStage.result.optional().parse(earlier.translation);
  if (translation && parseLanguage(translation.targetLanguage)?.language === 'en') return translation;
  if (!translation && stages.includes('translation') && translator.targetOf(targetLanguage).language === 'en') {
    return { skipped: (await translator.whyNot(languages)) ?? 'Its translation did not complete.' };
  }
  const text = content.text.slice(0, MAX_TRANSLATED_CHARACTERS).toWellFormed();
  try {
    return await translator.translate({ title: content.title, text, ...languages, signal });
  } catch (error) {
    // A provider that lacks the language is like a pair that is not installed.
    if (error instanceof TranslationError && error.code === 'translation_rejected') return { skipped: error.message };
    throw error;
  }
}

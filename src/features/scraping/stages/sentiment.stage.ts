import { z } from 'zod';
import type { scoreSentiment } from './sentiment/sentiment.js';
import { parseLanguage } from './translation/languages.js';
import { defineStage } from './stage.js';
import translationStage from './translation.stage.js';

const SENTIMENT = new URL('./sentiment/sentiment.js', import.meta.url);

/** The lexicon is English, so a page in another language is scored through its translation. */
export default defineStage({
  result: z.object({ score: z.number().min(-1).max(1), label: z.enum(['positive', 'neutral', 'negative']) }),
  waitsFor: (language) => (language === 'en' ? [] : ['translation']),
  async run({ content: { title, text, language }, earlier, inWorker }) {
    if (text === '') return { skipped: 'The page has no text.' };
    const translation = translationStage.result.optional().parse(earlier.translation);
    const translated = translation && parseLanguage(translation.targetLanguage)?.language === 'en';
    const english = language === 'en' ? { title, text } : translated && translation;
    if (english) return inWorker<typeof scoreSentiment>(SENTIMENT, 'scoreSentiment', english);
    const page = language ? `is in "${language}"` : 'is in no language that could be told';
    return { skipped: `Sentiment is scored in English. The page ${page}, and has no translation into English.` };
  },
});

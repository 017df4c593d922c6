import { z } from 'zod';
import type { findKeywords } from './keywords/keywords.js';
import { defineStage } from './stage.js';

const KEYWORDS = new URL('./keywords/keywords.js', import.meta.url);

export default defineStage({
  result: z.object({
    keywords: z.array(z.object({ phrase: z.string(), score: z.number() })).describe('Best first. The best scores 1.'),
  }),
  run: async ({ content: { title, html, language }, inWorker }) => ({
    keywords: await inWorker<typeof findKeywords>(KEYWORDS, 'findKeywords', { title, html, language }),
  }),
});

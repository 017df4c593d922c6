import { extractContent } from '../../src/features/scraping/extraction/extract.js';
import { findKeywords } from '../../src/features/scraping/stages/keywords/keywords.js';
import { scoreSentiment } from '../../src/features/scraping/stages/sentiment/sentiment.js';
import { escapeText } from '../../src/platform/html/characters.js';
import { readArticles, readPages, readSentences } from './quality-corpus.js';
import { keywordF1, mean, pearson, textF1, textOverlap } from './quality-metrics.js';
import { scorePageTypes } from './quality-page-types.js';

async function extraction() {
  const overlaps = [];
  for (const page of readPages()) overlaps.push(textOverlap((await extractContent(page)).text, page.articleBody));
  return textF1(overlaps);
}

async function keywords() {
  const scores = [];
  for (const { title, text, keywords: labels } of readArticles()) {
    const html = escapeText(text).replace(/.+/g, '<p>$&</p>');
    const phrases = (await findKeywords({ title, html, language: 'en' })).map(({ phrase }) => phrase);
    scores.push(keywordF1(phrases, labels));
  }
  return 100 * mean(scores);
}

async function sentiment() {
  const sentences = readSentences();
  const scores = [];
  for (const { text } of sentences) scores.push((await scoreSentiment({ title: null, text })).score);
  return pearson(
    scores,
    sentences.map(({ score }) => score),
  );
}

export const figures = [
  {
    name: 'article text, F1',
    measure: extraction,
    digits: 3,
    floor: 0.97,
    baselines: 'Zyte 0.970, trafilatura 0.958, Readability 0.952',
  },
  {
    name: 'seven types, F1',
    measure: async () => mean((await scorePageTypes()).map(({ f1 }) => f1)),
    digits: 3,
    floor: 0.8,
    baselines: 'by type, below',
  },
  {
    name: 'keywords, F1@10',
    measure: keywords,
    digits: 1,
    floor: 31,
    baselines: 'PromptRank 31.6, PositionRank 28.6, retext-keywords 18.5',
  },
  { name: 'sentiment, r', measure: sentiment, digits: 3, floor: 0.56, baselines: 'wink-sentiment 0.53, VADER 0.48' },
];

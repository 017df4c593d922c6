import { readableLine } from '../../platform/html/text/readable-text.js';

const MAX_CHARACTERS = 80;
/** Enough to get past a leading picture, and little enough to read for every item of a page. */
const HTML_TO_READ = 8000;
const characters = new Intl.Segmenter();

/** The start of an entry's text, cut after a word where the language has spaces. It is empty if there is no text. */
export function firstWords(contentJson: Buffer): string {
  const html = JSON.parse(contentJson.toString()) as string;
  const line = readableLine(html.slice(0, HTML_TO_READ));
  if (line.length <= MAX_CHARACTERS) return line;
  const space = line.lastIndexOf(' ', MAX_CHARACTERS - 1);
  const end = space > MAX_CHARACTERS / 2 ? space : characters.segment(line).containing(MAX_CHARACTERS - 1)?.index;
  return `${line.slice(0, end)}…`;
}

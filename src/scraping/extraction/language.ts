/** Words that are common in English and in no other language. */
const ENGLISH = /\b(?:the|and|that|with|this|from|have|which|were|would|their|they|you|been|are)\b/gi;
const SAMPLE = 1000;

function isoCode(tag: string | undefined): string | null {
  const code = /^([a-z]{2})(?:[-_,; ]|$)/.exec(tag?.trim().toLowerCase() ?? '')?.[1];
  return code ?? null;
}

/** The ISO 639-1 code of a text. The declared language stands only where the text does not contradict it. */
export async function identifyLanguage(text: string, declaredTag: string | undefined): Promise<string | null> {
  const declared = isoCode(declaredTag);
  const sample = text.slice(0, SAMPLE);
  if ((sample.match(ENGLISH)?.length ?? 0) > sample.length / 100) return 'en';
  const { eld } = await import('eld/extrasmall');
  const guess = eld.detect(sample);
  return guess.isReliable() ? guess.language : declared;
}

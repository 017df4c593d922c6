/** Words that are common in English and in no other language. */
const ENGLISH = /\b(?:the|and|that|with|this|from|have|which|were|would|their|they|you|been)\b/gi;
const MALAY = /\b(?:kerana|iaitu|sahaja|bahawa|kerajaan|daripada)\b/i;
const SAMPLE_LENGTH = 1000;
/** Fewer bytes than this, some seven words, are too few to overrule the declared language. */
const MIN_BYTES_TO_DETECT = 40;

const names = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });

function isoCode(tag = ''): string | null {
  const primary = /^[a-z]{2,3}(?![a-z])/.exec(tag.trim().toLowerCase())?.[0];
  if (primary === undefined || names.of(primary) === undefined) return null;
  const code = new Intl.Locale(primary).language.replace('fil', 'tl');
  return code.length === 2 ? code : null;
}

/** Pieces from all through the text, since its opening may be a quotation or a notice in another language. */
function sampleOf(text: string): string {
  if (text.length <= SAMPLE_LENGTH) return text;
  const starts = [0, 0.2, 0.4, 0.6, 0.8].map((share) => Math.floor(text.length * share));
  return starts.map((start) => text.slice(start, start + SAMPLE_LENGTH / starts.length)).join(' ');
}

/** Recognises most English texts without the detector, whose tables take tens of megabytes in each worker. */
function isPlainlyEnglish(sample: string, declared: string | null): boolean {
  const hits = sample.match(ENGLISH)?.length ?? 0;
  const foreignLetters = sample.match(/(?![a-zA-Z])\p{L}/gu)?.length ?? 0;
  return hits >= (declared === 'en' ? 1 : 3) && hits > sample.length / 100 && foreignLetters < hits;
}

/** The ISO 639-1 code of a text. The declared language stands only where the text does not contradict it. */
export async function identifyLanguage(text: string, declaredTag: string | undefined): Promise<string | null> {
  const declared = isoCode(declaredTag);
  const sample = sampleOf(text).replace(/https?:\/\/\S+/g, '');
  if (isPlainlyEnglish(sample, declared)) return 'en';
  if (!/\p{L}/u.test(sample) || (declared && Buffer.byteLength(sample) < MIN_BYTES_TO_DETECT)) return declared;

  const { eld } = await import('eld/extrasmall');
  const guess = eld.detect(sample);
  if (!guess.language || !guess.isReliable()) return declared;
  if (declared) {
    // The detector cannot rule out a language that it does not know, such as Welsh or Serbian in Latin letters.
    const isUnknown =
      !Object.values(eld.info().Languages).includes(declared) || (declared === 'sr' && guess.language === 'hr');
    const scores = guess.getScores();
    if (isUnknown || (scores[declared] ?? 0) > (scores[guess.language] ?? 0) * 0.95) return declared;
  }
  // The detector reports Indonesian as Malay. Indonesian is the commoner, so Malay needs a word that only Malay has.
  return guess.language === 'ms' && !MALAY.test(sample) ? 'id' : guess.language;
}

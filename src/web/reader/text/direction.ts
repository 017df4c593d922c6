const LETTER = /\p{L}/gu;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/gu;

/** By the share of letters. `dir="auto"` goes by the first alone, and so turns round Arabic that starts with a Latin name. */
export function directionOf(text: string): 'rtl' | 'ltr' {
  const start = text.slice(0, 500);
  const rightToLeft = start.match(RIGHT_TO_LEFT)?.length ?? 0;
  return rightToLeft > 0 && rightToLeft * 3 > (start.match(LETTER)?.length ?? 0) ? 'rtl' : 'ltr';
}

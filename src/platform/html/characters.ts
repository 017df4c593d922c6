/** The characters that XML forbids. */
const CONTROLS = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]+/g;
/** The two half-width signs decompose to marks. */
const LONG_MARKS = /[\p{M}\uff9e\uff9f]{30}/gu;

// No replacement here is a function: V8 would first collect all the matches, at many times the text's size.

/**
 * Drops control characters. The two that word processors paste as line and page breaks become spaces. Half a surrogate
 * pair, for which strict JSON decoders refuse a whole answer, becomes U+FFFD.
 */
export function withoutControls(written: string): string {
  const text = written.toWellFormed();
  return text.search(CONTROLS) < 0 ? text : text.replace(/[\v\f]+/g, ' ').replace(CONTROLS, '');
}

/** Unicode's normalising sorts each run of marks in quadratic time. No script needs over 30, so longer runs are split. */
export function normalised(text: string, form: 'NFC' | 'NFKD'): string {
  return (text.length > 30 ? text.replace(LONG_MARKS, '$& ') : text).normalize(form);
}

/** Makes each run of white space one space, and trims the ends. */
export function singleSpaced(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, ' ').trim();
}

export function escapeText(text: string): string {
  return /[&<>]/.test(text) ? text.replace(/&/g, '&amp;').replace(/</g, '&lt;').replace(/>/g, '&gt;') : text;
}

/** Escapes a value that goes between double quotes. */
export function escapeAttribute(value: string): string {
  return escapeText(value).replace(/"/g, '&quot;');
}

// eslint-disable-next-line no-control-regex -- these are the characters that XML forbids
const CONTROLS = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;
const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const escapeCharacter = (character: string): string => ESCAPES[character] ?? character;

/** Drops control characters. The two that word processors paste as line and page breaks become spaces. */
export function withoutControls(text: string): string {
  return text.replace(CONTROLS, (control) => (control === '\v' || control === '\f' ? ' ' : ''));
}

/** Makes each run of white space one space, and trims the ends. */
export function singleSpaced(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, ' ').trim();
}

export function escapeText(text: string): string {
  return text.replace(/[&<>]/g, escapeCharacter);
}

/** Escapes a value that goes between double quotes. */
export function escapeAttribute(value: string): string {
  return value.replace(/[&<>"]/g, escapeCharacter);
}

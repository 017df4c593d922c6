/** The characters that XML forbids. */
const CONTROLS = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]+/g;

// No replacement here is a function: V8 would first collect all the matches, at many times the text's size.

/** Drops control characters. The two that word processors paste as line and page breaks become spaces. */
export function withoutControls(text: string): string {
  return text.search(CONTROLS) < 0 ? text : text.replace(/[\v\f]+/g, ' ').replace(CONTROLS, '');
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

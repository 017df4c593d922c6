export { wordsOf } from './fields.js';
export { type EntryToMatch, matchEntries } from './match-entries.js';
export { compileQuery, matchesNothing, type SearchQuery, termsIn } from './query.js';

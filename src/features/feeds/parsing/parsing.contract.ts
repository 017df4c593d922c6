// For other features' readers of files. It loads the HTML parsers, so only a worker or a dynamic import should name it.
export { oneLine, textOrHtmlLine } from './fields.js';

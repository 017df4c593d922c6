// For other features' readers of files. It loads the parsers, so only a worker should name it.
export { parseWatch } from '../watching/parse-watch.js';
export { readOpml } from './read-opml.js';

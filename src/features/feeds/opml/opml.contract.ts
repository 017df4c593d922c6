export { writeOpml } from './write-opml.js';

export { PageError } from './page-error.js';
export { allows, type RobotsRules } from './robots-rules.js';

// A stage is one file in this folder, and one line here, which gives it its name in the API.
export { default as translation } from './translation.stage.js';
export { default as seoKeywords } from './keywords.stage.js';
export { default as sentimentAnalysis } from './sentiment.stage.js';
export { default as screenshot } from './screenshot.stage.js';

import { screenshotSchema } from '../common/screenshot.js';
import { defineStage } from './stage.js';

export default defineStage({
  result: screenshotSchema,
  onlyWhenNamed: true,
  run: async ({ content, takeScreenshot }) =>
    content.metadata?.pages ? { skipped: 'A PDF has no screenshot.' } : takeScreenshot(),
});

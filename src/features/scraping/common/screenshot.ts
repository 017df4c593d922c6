import { z } from 'zod';
import { flag } from '../../../platform/http/fields.js';

export const MAX_SCREENSHOT_HEIGHT = 10_000;

export const screenshotOptions = z.object({
  width: z.int().min(320).max(2560).default(1280).describe("The window's, in pixels."),
  height: z.int().min(320).max(2560).default(800),
  fullPage: flag
    .default(false)
    .describe('Show the page down to its end, or to 10,000 pixels, and not only the window.'),
});
export type ScreenshotOptions = z.output<typeof screenshotOptions>;

export const screenshotSchema = z.object({
  width: z.int(),
  height: z.int(),
  pageHeight: z.int().describe('More than `height` if the page goes on below the picture.'),
  png: z.string().describe('In base64.'),
});
export type Screenshot = z.output<typeof screenshotSchema>;

import type { Page } from 'playwright-core';
import { MAX_SCREENSHOT_HEIGHT, type Screenshot, type ScreenshotOptions } from '../common/screenshot.js';
import { PageError } from './page-error.js';

const MAX_PNG_MIB = 10;

export async function takeScreenshot(page: Page, options: ScreenshotOptions, pageHeight: number): Promise<Screenshot> {
  const { width, fullPage } = options;
  const height = fullPage ? Math.min(Math.max(pageHeight, options.height), MAX_SCREENSHOT_HEIGHT) : options.height;
  // The browser's own deadline for the page covers this too.
  const png = await page.screenshot({ fullPage, clip: { x: 0, y: 0, width, height }, timeout: 0 });
  if (png.length > MAX_PNG_MIB * 1024 * 1024) {
    throw new PageError('too_large', `The screenshot is over ${MAX_PNG_MIB} MiB. Ask for a smaller one.`);
  }
  // A page that is shorter than its window gives a shorter picture, so the size is read from the PNG's header.
  return { width: png.readUInt32BE(16), height: png.readUInt32BE(20), pageHeight, png: png.toString('base64') };
}

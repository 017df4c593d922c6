import { chromium } from 'playwright-core';
import which from 'which';

export const DESKTOP = { viewport: { width: 1360, height: 850 } };
export const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };

/** A Chromium that can look up no host, so that no address in an entry leads anywhere but to loopback. */
export async function launchBrowser() {
  return chromium.launch({
    executablePath: await which(process.env.CHROMIUM_BIN ?? 'chromium'),
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 127.0.0.2'],
  });
}

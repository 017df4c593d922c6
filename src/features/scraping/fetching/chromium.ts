import type { Browser as Chromium } from 'playwright-core';
import which from 'which';
import { PageError } from './page-error.js';

const NAMES = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

// Playwright adds the switches that turn off updates, sync and reporting.
const SWITCHES = [
  // Pages have a proxy of their own. The browser's own requests get this one, whose name never resolves.
  '--proxy-server=socks5://nowhere.invalid:1',
  '--proxy-bypass-list=<-loopback>',
  // The proxy resolves names, so the browser never has to: this ends DNS prefetching too.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  // UDP would go round the proxy. The full browser and the headless shell name the WebRTC switch differently.
  '--disable-quic',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--js-flags=--max-old-space-size=512',
];

/** Starts Chromium with no way to the network but the proxy that each context is given. */
export async function launchChromium(executable: string | undefined): Promise<Chromium> {
  const executablePath = await find(executable);
  const { chromium } = await import('playwright-core');
  try {
    return await chromium.launch({
      executablePath,
      args: SWITCHES,
      // Chromium refuses to start as root with its sandbox.
      chromiumSandbox: process.getuid?.() !== 0,
      timeout: 30_000,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  } catch (cause) {
    throw Object.assign(launchError(String(cause)), { cause });
  }
}

async function find(executable: string | undefined): Promise<string> {
  for (const name of executable ? [executable] : NAMES) {
    const path = await which(name, { nothrow: true });
    if (path) return path;
  }
  const problem = executable ? 'CHROMIUM_BIN names no program' : 'Chromium was not found';
  throw new PageError(
    'browser_missing',
    `This page needs a browser, but ${problem}. Install Chromium on the server (on Debian: "apt install chromium"), ` +
      'or set CHROMIUM_BIN to the path of Chromium or Chrome.',
  );
}

function launchError(log: string): PageError {
  if (!/sandboxing failed|No usable sandbox|SUID sandbox|move to new namespace/i.test(log)) {
    return new PageError('browser_failed', 'Chromium did not start.', true);
  }
  return new PageError(
    'browser_missing',
    'This page needs a browser, but Chromium cannot set up its sandbox. Allow unprivileged user namespaces on the ' +
      'server, or install the sandbox helper (on Debian: "apt install chromium-sandbox").',
  );
}

/** The only other sites that a page may show, and only after a click. */
const VIDEO_PLAYERS = ['https://www.youtube-nocookie.com', 'https://player.vimeo.com'];

/** Of all ways to turn a string into markup or a script, the browser allows only the two named Trusted Types policies. */
const POLICY = [
  ...['default-src', 'base-uri', 'form-action', 'frame-ancestors'].map((name) => `${name} 'none'`),
  ...['script-src', 'style-src', 'connect-src', 'media-src', 'manifest-src'].map((name) => `${name} 'self'`),
  "img-src 'self' data:",
  `frame-src ${VIDEO_PLAYERS.join(' ')}`,
  'trusted-types dompurify service-worker',
  "require-trusted-types-for 'script'",
].join('; ');

const COMMON = {
  'content-security-policy': POLICY,
  'cross-origin-opener-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  vary: 'accept-encoding',
};

/** For a file that keeps its name from one release to the next. */
export const PAGE_HEADERS = { ...COMMON, 'cache-control': 'no-cache' };

/** For a file whose name holds a hash of its content. */
export const ASSET_HEADERS = { ...COMMON, 'cache-control': 'public, max-age=31536000, immutable' };

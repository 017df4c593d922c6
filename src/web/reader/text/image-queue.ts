import pLimit from 'p-limit';

export type ImageAddresses = Partial<Record<'src' | 'srcset', string>>;

/**
 * A browser opens only six HTTP/1 connections to a server. Slow images must leave some for the stream of changes, a
 * player and the API, or the reader would seem to be offline.
 */
const inTurn = pLimit(3);
const LOAD_AHEAD = '1500px';

function load(image: HTMLImageElement, addresses: ImageAddresses, signal: AbortSignal): Promise<unknown> | undefined {
  if (signal.aborted) return undefined;
  return new Promise((resolve) => {
    image.addEventListener('load', resolve);
    image.addEventListener('error', resolve);
    signal.addEventListener('abort', (event) => {
      // This ends the download.
      for (const name of Object.keys(addresses)) image.removeAttribute(name);
      resolve(event);
    });
    Object.assign(image, addresses);
  });
}

/** Loads an image of the page once it is near the view, a few at a time, until `signal` aborts. */
export function queueImage(image: HTMLImageElement, addresses: ImageAddresses, signal: AbortSignal): void {
  const observer = new IntersectionObserver(
    (seen) => {
      if (!seen.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      void inTurn(load, image, addresses, signal);
    },
    { root: image.closest('.article-scroller, .page'), rootMargin: LOAD_AHEAD },
  );
  observer.observe(image);
  signal.addEventListener('abort', () => observer.disconnect());
}

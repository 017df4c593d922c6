import { proxied } from '../state/media.js';
import { type ImageAddresses, queueImage } from './image-queue.js';
import { webAddress } from './links.js';

const ATTRIBUTES = ['srcset', 'src', 'poster'];
const ADDRESS_IN_SRCSET = /https?:\/\/\S*[^\s,]/gi;

function addressesIn(attribute: string, value: string): string[] {
  return attribute === 'srcset' ? (value.match(ADDRESS_IN_SRCSET) ?? []) : webAddress(value) ? [value] : [];
}

/** Puts an image's description in its place, if it has one. */
function replaceBroken(image: HTMLImageElement): void {
  const note = document.createElement('span');
  note.className = 'missing-image';
  note.textContent = image.alt.trim() || 'The image could not be loaded.';
  // An image that stands for a character, such as an emoji, is replaced by just that.
  image.replaceWith(image.alt && [...image.alt].length < 4 ? image.alt : note);
}

/** Takes every address out of the media at once, and puts the proxy's in when the server has signed them. */
export async function proxyMedia(root: ParentNode, signal: AbortSignal, entryId?: string): Promise<void> {
  for (const source of root.querySelectorAll('picture source')) source.remove();
  const images = [...root.querySelectorAll('img')];
  const players = [...root.querySelectorAll<HTMLMediaElement>('audio, video')];
  for (const image of images) {
    Object.assign(image, { loading: 'eager', decoding: 'async', alt: image.alt });
    image.addEventListener('error', () => replaceBroken(image));
  }
  for (const player of players) Object.assign(player, { controls: true, preload: 'none' });

  const taken = ATTRIBUTES.flatMap((attribute) =>
    [...root.querySelectorAll(`[${attribute}]:not([${attribute}^="data:"])`)].map((element) => {
      const value = element.getAttribute(attribute) ?? '';
      element.removeAttribute(attribute);
      return { element, attribute, value, urls: addressesIn(attribute, value) };
    }),
  );
  const signed = await proxied(
    taken.flatMap(({ urls }) => urls),
    entryId,
  );
  if (signal.aborted) return;
  const ofImages = new Map<Element, ImageAddresses>();
  for (const { element, attribute, value, urls } of taken) {
    if (urls.length === 0 || !urls.every((url) => signed[url])) continue;
    const proxy = (url: string): string => signed[url] ?? '';
    const address = attribute === 'srcset' ? value.replace(ADDRESS_IN_SRCSET, proxy) : proxy(value);
    if (element.matches('img')) ofImages.set(element, { ...ofImages.get(element), [attribute]: address });
    else element.setAttribute(attribute, address);
  }
  for (const image of images) {
    const addresses = ofImages.get(image);
    if (addresses) queueImage(image, addresses, signal);
    else if (!image.src && !image.srcset) replaceBroken(image);
  }
  // A player does not notice a change in its `source` elements.
  for (const player of players) if (player.querySelector('source')) player.load();
}

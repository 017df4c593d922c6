import type { Rule } from '../rule.js';
import { hasPixelSize } from '../tracking.js';
import { childElements, createElement, findWithin, type PageElement, type PageNode, replaceAll } from '../tree.js';
import { isPlayer, mediaPageOf } from './players.js';

/** Marks the link that replaced an embedded document: `player` for video or sound, and otherwise `frame`. */
export const EMBED = 'data-embed';

const EMBEDDING = /^(?:iframe|embed|object|amp-iframe|(?:lite|amp)-(?:youtube|vimeo|dailymotion))$/;
const CUSTOM_PLAYERS: Partial<Record<string, string>> = {
  youtube: 'https://www.youtube.com/embed/',
  vimeo: 'https://player.vimeo.com/video/',
  dailymotion: 'https://www.dailymotion.com/embed/video/',
};
const GIST_SCRIPT = /^(?:https?:)?\/\/(gist\.github\.com\/[\w/-]+)\.js\b/;

/** An embedded document runs another site's scripts, so it becomes a link, with its picture where that is known. */
export const embeds: Rule = {
  isSign: (tag, { src = '' }) => EMBEDDING.test(tag) || (tag === 'script' && GIST_SCRIPT.test(src)),
  rewrite: (root) => replaceAll(root, replacementOf),
};

function replacementOf(element: PageElement): PageNode[] | undefined {
  const { tag, attributes } = element;
  const gist = tag === 'script' && GIST_SCRIPT.exec(attributes.src ?? '')?.[1];
  if (gist) return [createElement('a', [`https://${gist}`], { href: `https://${gist}`, [EMBED]: 'player' })];
  if (!EMBEDDING.test(tag)) return undefined;
  // Inside a `video`, it is the player for browsers that are long gone.
  if (element.parent?.tag === 'video' || element.parent?.tag === 'audio') return [];
  const address = addressOf(element)?.trim().replace(/^\/\//, 'https://');
  const isFrame = tag.endsWith('iframe');
  const isHidden = hasPixelSize(attributes) || /display\s*:\s*none/.test(attributes.style ?? '');
  if (!address || /^(?!https?:)[a-z]+:/i.test(address)) return isFrame ? [] : undefined;

  const file = /\.(?:(mp4|m4v|webm|ogv|mov)|mp3|m4a|og[ag]|opus|wav)(?:$|[?#])/i.exec(address.split('?', 1)[0] ?? '');
  if (file) return [createElement(file[1] ? 'video' : 'audio', [], { src: address })];
  const known = mediaPageOf(address);
  if (!known && isHidden) return [];
  // What an unknown `object` holds is its publisher's own substitute for it.
  if (!known && tag === 'object' && !/\.pdf(?:$|[?#])/i.test(address)) return undefined;
  const href = known?.page ?? address;
  const title = attributes.title?.trim() || attributes.playlabel;
  const label = known?.picture
    ? createElement('img', [], { src: known.picture, alt: title || 'Video' })
    : title || href;
  return [createElement('a', [label], { href, [EMBED]: known || isPlayer(address) ? 'player' : 'frame' })];
}

function addressOf(element: PageElement): string | undefined {
  const { tag, attributes } = element;
  const player = CUSTOM_PLAYERS[tag.replace(/^\w+-/, '')];
  const id = attributes.videoid ?? attributes['data-videoid'];
  if (player) return id && player + id;
  if (tag !== 'object') return attributes.src;
  const movie = childElements(element).find(({ attributes }) => /^(?:movie|src|url)$/i.test(attributes.name ?? ''));
  return attributes.data ?? movie?.attributes.value ?? findWithin(element, 2, isEmbed)?.attributes.src;
}

const isEmbed = ({ tag }: PageElement): boolean => tag === 'embed';

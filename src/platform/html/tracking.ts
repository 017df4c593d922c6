import type { Attributes } from './tree.js';

const anyOf = (patterns: string): string => patterns.trim().replace(/\s+/g, '|');

/** Parameters that only tell where a visitor came from. Names that some sites give a meaning, such as `ref`, stay. */
const PARAMETER = anyOf(String.raw`
  (?:utm|mtm|itm|hsa)_\w+ (?:pk|piwik|matomo)_(?:campaign|kwd|keyword|source|medium|content|cid)
  at_(?:medium|campaign|campaign_type|format|link_\w+|ptr_name|bbc_team|custom\d) ns_(?:campaign|mchannel|source|linkname|fee)
  (?:fb|g|d|ms|y|ys|tw|tt)clid gclsrc gad_source gad_campaignid [gw]braid srsltid _ga _gl igshid igsh li_fat_id mibextid
  mc_(?:cid|eid|tc) _hsenc _hsmi __hs(?:sc|tc|fp) hsctatracking mkt_tok vero_(?:id|conv) oly_(?:anon|enc)_id
  ck_subscriber_id ml_subscriber(?:_hash)? _bhlid __s wickedid rb_clickid _openstat
  wt_z?mc wt\.mc_id wtrid xtor s_cid sc_cid ncid cmpid ref_src ref_url fb_(?:action_ids|action_types|ref|source)
  source(?==rss-)`);
const IS_PARAMETER = new RegExp(`^(?:${PARAMETER})(?:=|$)`, 'i');
const HAS_PARAMETER = new RegExp(`[?&#](?:${PARAMETER})(?:[=&#]|$)`, 'i');

/** Counters that are often written without a size, by their address less its scheme. */
const COUNTER = new RegExp(
  `^(?:https?:)?//(?:${anyOf(String.raw`
    (?:feeds\d?\.feedburner|feedproxy\.google)\.com/~(?:ff/|r/[^?]{1,200}/~4/) \w+\.feedsportal\.com/ feeds\.feedblitz\.com/~/i/
    feedpress\.me/link/[^?]{1,80}\.gif (?:pixel|stats)\.(?:wp|wordpress)\.com/ feeds\.wordpress\.com/1\.0/ medium\.com/_/stat
    blogger\.googleusercontent\.com/tracker/ (?:\w+\.)?google-analytics\.com/ (?:\w+\.){0,2}doubleclick\.net/
    (?:www\.)?facebook\.com/tr[/?] pixel\.quantserve\.com/ \w+\.scorecardresearch\.com/ [\w-]+\.met\.vgwort\.de/
    mc\.yandex\.\w+/watch/ counter\.theconversation\.\w+[./] px\.ads\.linkedin\.com/ [\w.-]{1,80}\.list-manage\.com/track/open
    [^?]{1,200}/(?:matomo|piwik)\.php\?`)})`,
  'i',
);
const HIDDEN = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const STYLED_SIZE = {
  width: /(?:^|[\s;])width\s*:\s*([\w.%]+)/i,
  height: /(?:^|[\s;])height\s*:\s*([\w.%]+)/i,
};

/** An address without its tracking parameters. The others stay exactly as they were written. */
export function withoutTracking(address: string): string {
  if (!/[?#]/.test(address) || !address.startsWith('http') || !HAS_PARAMETER.test(address)) return address;
  const [, path = '', query, fragment] = /^([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/s.exec(address) ?? [];
  const kept = (mark: string, parameters = ''): string => {
    const rest = parameters.split('&').filter((parameter) => !IS_PARAMETER.test(parameter));
    return rest.some(Boolean) ? mark + rest.join('&') : '';
  };
  // A fragment without a value is a place in the page, such as a heading named `utm_source`.
  return path + kept('?', query) + (fragment && !fragment.includes('=') ? `#${fragment}` : kept('#', fragment));
}

/** Whether an image is there to count readers, and not to be seen. */
export function isTrackingPixel(image: Attributes): boolean {
  const { src = '', style } = image;
  if (COUNTER.test(src) || (style !== undefined && HIDDEN.test(style))) return true;
  // Some publishing systems write 0 or 1 for a size that they do not know.
  if (image.srcset || !hasPixelSize(image)) return false;
  return !/\.svg(?:$|\?)/i.test(src) && !(image.width === '0' && /\.(?:jpe?g|webp|avif)(?:$|\?)/i.test(src));
}

export function hasPixelSize(attributes: Attributes): boolean {
  // A responsive image may be given no size at all, and a minimum that fills its box.
  if (attributes.style?.includes('min-width')) return false;
  const sizeOf = (side: 'width' | 'height'): string | undefined =>
    (attributes.style && STYLED_SIZE[side].exec(attributes.style)?.[1]) || attributes[side];
  const sizes = [sizeOf('width'), sizeOf('height')].filter((size) => size !== undefined);
  return sizes.length > 0 && sizes.every((size) => /^[012](?:px)?$/.test(size));
}

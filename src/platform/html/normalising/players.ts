/** Where to watch or hear what a player embeds. */
export interface MediaPage {
  page: string;
  picture?: string;
}

/** For each player: a pattern for its host and path, and the page for what the pattern captures. */
const PLAYERS: [RegExp, (id: string, query: URLSearchParams) => MediaPage | undefined][] = [
  [/^(?:m\.)?youtube(?:-nocookie)?\.com\/(?:embed|v|shorts)(?:\/([\w-]*)|$)/, youtube],
  [/^youtu\.be\/([\w-]+)/, youtube],
  [/^player\.vimeo\.com\/video\/(\d+)/, (id, query) => vimeo(id, query.get('h'))],
  [/^vimeo\.com\/moogaloop\.swf/, (_, query) => vimeo(query.get('clip_id'), null)],
  [/^dailymotion\.com\/(?:embed|swf)\/(?:video\/)?(x[a-z\d]+)/, dailymotion],
  [/^geo\.dailymotion\.com\/player/, (_, query) => dailymotion(query.get('video'))],
  [
    /^archive\.org\/embed\/([\w.-]+)/,
    (id) => ({ page: `https://archive.org/details/${id}`, picture: `https://archive.org/services/img/${id}` }),
  ],
  [/^(?:videopress\.com|video\.wordpress\.com)\/embed\/(\w+)/, (id) => ({ page: `https://videopress.com/v/${id}` })],
  [/^loom\.com\/embed\/(\w+)/, (id) => ({ page: `https://www.loom.com/share/${id}` })],
  [/^embed\.ted\.com\/(talks\/.+)/, (path) => ({ page: `https://www.ted.com/${path}` })],
  [/^open\.spotify\.com\/embed(?:-podcast)?\/(.+)/, (path) => ({ page: `https://open.spotify.com/${path}` })],
  [/^player\.twitch\.tv\//, (_, query) => twitch(query)],
  // Embedly wraps other players, and names their page and picture.
  [
    /^cdn\.embedly\.com\/widgets\/media\.html/,
    (_, query) => named(query.get('url') ?? query.get('src'), query.get('image')),
  ],
  [/^facebook\.com\/plugins\/video\.php/, (_, query) => named(query.get('href'), null)],
];

/** The page and picture of what a well-known player plays, as far as its address tells: nothing is fetched. */
export function mediaPageOf(address: string): MediaPage | undefined {
  const url = URL.parse(address);
  if (!url) return undefined;
  for (const [pattern, pageOf] of PLAYERS) {
    const match = pattern.exec(url.hostname.replace(/^www\./, '') + url.pathname);
    if (match) return pageOf(match[1] ?? '', url.searchParams);
  }
  return undefined;
}

/** Whether the address of a frame suggests a player, and not an advert or a form. */
export const isPlayer = (address: string): boolean =>
  /\b(?:embed|players?|videos?)\b/i.test(address.split('?', 1)[0] ?? '');

function youtube(id: string, query: URLSearchParams): MediaPage | undefined {
  const list = encodeURIComponent(query.get('list') ?? '');
  if (id === '' || id === 'videoseries' || id === 'live_stream') {
    return list ? { page: `https://www.youtube.com/playlist?list=${list}` } : undefined;
  }
  const start = Number.parseInt(query.get('start') ?? '');
  return {
    page: `https://www.youtube.com/watch?v=${id}${list && `&list=${list}`}${start > 0 ? `&t=${start}` : ''}`,
    picture: `https://i.ytimg.com/vi/${id}/hqdefault.jpg`,
  };
}

/** An unlisted video opens only with its key. */
function vimeo(id: string | null, key: string | null): MediaPage | undefined {
  return id ? { page: `https://vimeo.com/${id}${key ? `/${key}` : ''}` } : undefined;
}

function dailymotion(id: string | null): MediaPage | undefined {
  const site = 'https://www.dailymotion.com';
  return id ? { page: `${site}/video/${id}`, picture: `${site}/thumbnail/video/${id}` } : undefined;
}

function twitch(query: URLSearchParams): MediaPage | undefined {
  const video = query.get('video')?.replace(/^v/, '');
  const path = video ? `videos/${video}` : query.get('channel');
  return path ? { page: `https://www.twitch.tv/${path}` } : undefined;
}

function named(page: string | null, picture: string | null): MediaPage | undefined {
  return page ? { page, picture: picture ?? undefined } : undefined;
}

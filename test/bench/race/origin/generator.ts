import { int, pick, type Random, rng } from './random.js';
import { cap, slug, Vocabulary } from './vocabulary.js';

export const ENTRIES = 50;
const HOUR = 3600e3;
// Only dates and the port vary between runs.
const BASE = Math.floor(Date.now() / HOUR) * HOUR - 2 * HOUR;

const esc = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** 70% RSS, 30% Atom. */
export const isAtom = (f: number) => f % 10 >= 7;
export const hostCount = (feeds: number) => Math.min(feeds, 1000);
export const host = (h: number) => `127.0.${1 + Math.floor(h / 250)}.${1 + (h % 250)}`;

/** Makes the text of feed `f` and its entry `k` from a seed. Every address in it is on 127.0.x.y. */
export class Generator {
  readonly vocabulary: Vocabulary;
  readonly made = { entries: 0, htmlBytes: 0 };
  private readonly words: Vocabulary['words'];

  constructor(
    private readonly seed: number,
    private readonly feeds: number,
    private readonly port: number,
    private readonly scheme = 'http',
  ) {
    this.vocabulary = new Vocabulary(seed);
    this.words = this.vocabulary.words.bind(this.vocabulary);
  }

  site(f: number) {
    return `${this.scheme}://${host(f % hostCount(this.feeds))}:${this.port}`;
  }

  outline(f: number) {
    const title = `${cap(this.words(rng(this.seed, f, -1), 3))} ${f}`;
    return { url: `${this.site(f)}/feeds/${f}.xml`, title, site: `${this.site(f)}/` };
  }

  /** Entries from k = ENTRIES on are the ones published later, and those below 0 a feed's archive. */
  time(f: number, k: number, r = rng(this.seed, f, k)) {
    const gap = (1 + 13 * rng(this.seed, f, -2)()) * HOUR;
    return k < ENTRIES ? BASE - (ENTRIES - k - 0.9 * r()) * gap : BASE + (k - ENTRIES + r()) * 60e3;
  }

  entry(f: number, k: number) {
    const { seed, words } = this;
    const r = rng(seed, f, k);
    const date = new Date(this.time(f, k, r));
    const title = cap(words(r, int(r, 4, 11)));
    const url = `${this.site(f)}/posts/${f}/${k}/${slug(title)}`;
    const author = cap(pick(rng(seed, f, -3, k % 3), this.vocabulary.ranked));
    const [tag, body] = [words(r, 1), this.html(r, f)];
    this.made.entries++;
    this.made.htmlBytes += Buffer.byteLength(body);
    if (isAtom(f)) {
      return `<entry><title>${title}</title><link rel="alternate" href="${url}"/><id>urn:race:${f}:${k}</id><published>${date.toISOString()}</published><updated>${date.toISOString()}</updated><author><name>${author}</name></author><category term="${tag}"/><content type="html">${esc(body)}</content></entry>\n`;
    }
    const content =
      f % 2
        ? `<description><![CDATA[${body}]]></description>`
        : `<description>${cap(words(r, 20))}…</description><content:encoded><![CDATA[${body}]]></content:encoded>`;
    return `<item><title>${title}</title><link>${url}</link><guid isPermaLink="false">race-${f}-${k}</guid><pubDate>${date.toUTCString()}</pubDate><dc:creator>${author}</dc:creator><category>${tag}</category>${content}</item>\n`;
  }

  /** What goes around the entries of a feed that has published `next` of them. The xmlns values are names only. */
  frame(f: number, next: number) {
    const { url, title, site } = this.outline(f);
    const modified = new Date(BASE + (next - ENTRIES) * 60e3);
    const icon = `${site}icon.png`;
    const head = isAtom(f)
      ? `<feed xmlns="http://www.w3.org/2005/Atom"><title>${title}</title><id>urn:race:${f}</id><link href="${site}"/><link rel="self" href="${url}"/><icon>${icon}</icon><updated>${modified.toISOString()}</updated>\n`
      : `<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>${title}</title><link>${site}</link><description>${title}</description><image><url>${icon}</url><title>${title}</title><link>${site}</link></image><lastBuildDate>${modified.toUTCString()}</lastBuildDate>\n`;
    const tail = isAtom(f) ? '</feed>\n' : '</channel></rss>\n';
    return { head: `<?xml version="1.0" encoding="UTF-8"?>\n${head}`, tail, modified };
  }

  /** A web page with about 10 KB of article between a menu and a footer, which alone say "boilerplate". */
  page(f: number) {
    const r = rng(this.seed, f, -4);
    const { title } = this.outline(f);
    const links = Array.from({ length: 30 }, (_, i) => `<li><a href="/${i}">boilerplate ${this.words(r, 1)}</a></li>`);
    const menu = `<ul>${links.join('')}</ul>`;
    const article = Array.from({ length: 5 }, () => this.html(r, f)).join('');
    return `<!doctype html><html lang="en"><title>${title}</title><body><nav>${menu}</nav><article><h1>${title}</h1>${article}</article><footer>${menu}</footer></body></html>`;
  }

  /** Log-normal size, about 0.3-10 KB, mean 2 KB. */
  private html(r: Random, f: number) {
    const { words } = this;
    const normal = Math.sqrt(-2 * Math.log(1 - r())) * Math.cos(2 * Math.PI * r());
    const size = Math.min(9500, Math.max(300, 1300 * Math.exp(0.85 * normal)));
    let out = `<p>${this.sentence(r, f)}</p>\n`;
    while (out.length < size) {
      const x = r();
      if (x < 0.13)
        out += `<figure class="wp-block-image"><img src="${this.site(f)}/img/${int(r, 1, 1e6)}.jpg" alt="${words(r, 4)}" width="800" height="450"><figcaption>${words(r, 6)}</figcaption></figure>\n`;
      else if (x < 0.21) out += `<h2>${cap(words(r, 5))}</h2>\n`;
      else if (x < 0.27) out += `<ul><li>${words(r, 7)}</li><li>${words(r, 5)}</li><li>${words(r, 8)}</li></ul>\n`;
      else if (x < 0.31) out += `<blockquote style="margin:1em"><p>${this.sentence(r, f)}</p></blockquote>\n`;
      else out += `<p>${Array.from({ length: int(r, 1, 4) }, () => this.sentence(r, f)).join(' ')}</p>\n`;
    }
    return out;
  }

  private sentence(r: Random, f: number) {
    const middle = this.phrase(r, f);
    return `${cap(this.words(r, int(r, 3, 9)))} ${middle} ${this.words(r, int(r, 3, 9))}.`;
  }

  private phrase(r: Random, f: number) {
    const { words } = this;
    const x = r();
    if (x < 0.12)
      return `<a href="${this.site(r() < 0.5 ? f : int(r, 0, this.feeds - 1))}/${slug(words(r, 3))}${r() < 0.2 ? '?utm_source=rss&amp;ref=1' : ''}">${words(r, 3)}</a>`;
    if (x < 0.15) return `<a href="/tag/${slug(words(r, 1))}">${words(r, 1)}</a>`;
    if (x < 0.22) return `<em>${words(r, 2)}</em>`;
    if (x < 0.27) return `<strong>${words(r, 2)}</strong>`;
    if (x < 0.33) return `&#8220;${words(r, 3)}&#8221; —`;
    return words(r, 2) + ',';
  }
}

import { withoutTracking } from '../../src/platform/html/tracking.js';
import { entry, scraped } from './forms.js';

const BOAT = 'https://gazette.example/boat.jpg';
const BLANK = 'data:image/gif;base64,R0lGODlhAQABAAAAACw=';
const sourcesOf = (html: string) => [...html.matchAll(/<img[^>]* src="([^"]*)"/g)].map(([, src]) => src);

it.each([
  `<img src="${BLANK}" data-src="/boat.jpg" width="1" height="1">`,
  '<img src="/boat-blurred.jpg" data-lazy-src="/boat.jpg">',
  '<img src="/img/placeholder.png" srcset="/img/placeholder.png" data-full-url="/boat.jpg">',
  `<img src="${BLANK}" data-srcset="/small.jpg 300w, /boat.jpg 900w">`,
  '<img data-src="/boat-{width}.jpg" srcset="/boat.jpg 2x, /small.jpg">',
  '<img data-cfsrc="/boat.jpg" style="display:none;visibility:hidden"><noscript><img src="/boat.jpg"></noscript>',
  `<span><img src="${BLANK}"></span><noscript><img src="/boat.jpg"></noscript>`,
  '<noscript><img src="/boat.jpg"></noscript><img data-src="/boat.jpg">',
  '<noscript><img src="/boat.jpg"></noscript>',
  `<picture><source data-srcset="/boat.jpg"><img src="${BLANK}"></picture>`,
  '<picture><source srcset="/boat.jpg"><img alt=""></picture>',
  '<picture><source data-srcset="/boat.jpg"></picture>',
  '<amp-img src="/boat.jpg"><noscript><img src="/boat.jpg"></noscript></amp-img>',
  '<img src="/boat.jpg" data-pin-url="/other.jpg" data-large-file="/huge.jpg">',
])('finds the one picture in %s', async (written) => {
  const { html, markdown } = await scraped(`<div>${written}</div>`);
  expect([sourcesOf(entry(written)), sourcesOf(html), markdown]).toEqual([[BOAT], [BOAT], `![](${BOAT})`]);
  expect(entry(written)).not.toMatch(/placeholder|width="1"/);
});

it('fills in the width of an image that has only a template', () => {
  expect(sourcesOf(entry('<img data-src="/boat_{width}x.jpg">'))).toEqual(['https://gazette.example/boat_1080x.jpg']);
});

describe('tracking', () => {
  it.each([
    '<img src="/open.gif" width="1" height="1">',
    '<img src="/open.php?id=4" height="0">',
    '<img src="/open.png" style="width:1px;height:1px">',
    '<img src="/open.png" style="display: none">',
    '<img src="https://feeds.feedburner.com/~r/tides/~4/abc">',
    '<img src="//pixel.wp.com/b.gif?host=a">',
    `<img src="${BLANK}" data-src="https://vg05.met.vgwort.de/na/1">`,
    '<noscript><img src="/open.gif" width="1" height="1"></noscript>',
  ])('by %s goes', async (pixel) => {
    expect(entry(`<p>Calm.${pixel}</p>`)).toBe('<p>Calm.</p>');
    expect(await scraped(`<p>Calm.${pixel}</p>`)).toEqual({ html: '<p>Calm.</p>', markdown: 'Calm.', text: 'Calm.' });
  });

  it.each([
    '<img src="/smile.png" width="16" height="16">',
    '<img src="/boat.png" style="width:0;height:0;min-width:100%;min-height:100%">',
    '<img src="/logo.svg" width="1" height="1">',
    '<img src="/boat.jpg" width="0" height="0">',
    '<img src="/boat.png" style="border-width:0;line-height:1">',
  ])('is not seen in %s', (image) => {
    expect(sourcesOf(entry(image))).toHaveLength(1);
  });

  it.each([
    ['?utm_source=rss&UTM_Medium=feed', ''],
    ['?q=a+b%20c&fbclid=1&flag#top', '?q=a+b%20c&flag#top'],
    ['?wt_mc=rss.red#xtor=RSS-1', ''],
    ['?source=rss----1', ''],
    ['?gclid=1#utm_source', '#utm_source'],
    ['?source=census&ref=main&my_utm_source=1', '?source=census&ref=main&my_utm_source=1'],
  ])('leaves of %s only %j', (written, kept) => {
    expect(withoutTracking(`https://site.test/${written}`)).toBe(`https://site.test/${kept}`);
  });

  it('goes from the links of entries and pages', async () => {
    const written = '<p>See <a href="/fees?year=2&amp;utm_campaign=x">this</a> for the fees of the year.</p>';
    const { html, markdown } = await scraped(written);
    for (const result of [entry(written), html, markdown]) expect(result).toMatch(/gazette\.example\/fees\?year=2[")]/);
  });
});

describe('an embedded video', () => {
  const YOUTUBE = ['https://www.youtube.com/watch?v=tide_123-ab', 'https://i.ytimg.com/vi/tide_123-ab/hqdefault.jpg'];

  it.each([
    ['<iframe src="//www.youtube-nocookie.com/embed/tide_123-ab?rel=0"></iframe>', ...YOUTUBE],
    [
      '<iframe src="about:blank" data-src="https://www.youtube.com/embed/tide_123-ab"></iframe><noscript><iframe src="https://www.youtube.com/embed/tide_123-ab"></iframe></noscript>',
      ...YOUTUBE,
    ],
    [
      '<object><param name="movie" value="http://www.youtube.com/v/tide_123-ab&hl=en"><embed src="http://www.youtube.com/v/tide_123-ab"></object>',
      ...YOUTUBE,
    ],
    ['<lite-youtube videoid="tide_123-ab"></lite-youtube>', ...YOUTUBE],
    [
      '<iframe src="https://www.dailymotion.com/embed/video/x7tide"></iframe>',
      'https://www.dailymotion.com/video/x7tide',
      'https://www.dailymotion.com/thumbnail/video/x7tide',
    ],
    [
      '<iframe src="https://cdn.embedly.com/widgets/media.html?url=https%3A%2F%2Ffilms.test%2F1&image=https%3A%2F%2Ffilms.test%2F1.jpg"></iframe>',
      'https://films.test/1',
      'https://films.test/1.jpg',
    ],
  ])('in %s becomes a link with its picture', async (written, page, picture) => {
    const link = `<a href="${page}"><img src="${picture}" alt="Video"></a>`;
    expect(entry(written)).toBe(link);
    expect(await scraped(`<div>${written}</div>`)).toEqual({
      html: `<div>${link}</div>`,
      markdown: `[![Video](${picture})](${page})`,
      text: '',
    });
  });

  it('becomes a link with its title where its address names no picture', async () => {
    const written =
      '<figure><div><iframe title="High water" src="https://player.vimeo.com/video/12?h=ab"></iframe></div></figure>';
    expect(entry(written)).toBe('<figure><div><a href="https://vimeo.com/12/ab">High water</a></div></figure>');
    expect((await scraped(written)).markdown).toBe('[High water](https://vimeo.com/12/ab)');
  });

  it('stays playable if it is a file', async () => {
    const player =
      '<video poster="https://gazette.example/boat.jpg" controls=""><source src="https://gazette.example/boat.mp4"></video>';
    const written = '<video poster="/boat.jpg" autoplay><source data-src="/boat.mp4">Your browser is too old.</video>';
    expect(await scraped(`<figure>${written}<figcaption>The boat</figcaption></figure>`)).toEqual({
      html: `<figure>${player}</figure>`,
      markdown: `[![Video](${BOAT})](https://gazette.example/boat.mp4)`,
      text: '',
    });
    expect(entry('<embed src="/boat.mp4">')).toBe('<video src="https://gazette.example/boat.mp4" controls=""></video>');
  });

  it('is told from an advert on a page, and from a counter in an entry', async () => {
    expect((await scraped('<iframe src="https://adverts.test/slot/1"></iframe>')).html).toBe('');
    expect(entry('<iframe src="https://counter.test/1" width="0" height="0"></iframe>')).toBe('');
  });
});

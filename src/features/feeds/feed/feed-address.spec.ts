import { parseFeedAddress } from './feed-address.js';

it.each([
  [' HTTP://Site.Test:80/a b.xml?x=1#top\n', 'http://site.test/a%20b.xml?x=1', false],
  ['<https://site.test/feed>\u200b', 'https://site.test/feed', false],
  ['https//site.test/feed', 'https://site.test/feed', false],
  ['feed:https://site.test/feed', 'https://site.test/feed', false],
  ['feed://http://site.test/feed', 'http://site.test/feed', false],
  ['feed://site.test/feed', 'https://site.test/feed', true],
  ['site.test', 'https://site.test/', true],
  ['//site.test/@ada.rss', 'https://site.test/@ada.rss', true],
  ['localhost:8080/feed', 'https://localhost:8080/feed', true],
  ['[::1]:8080/feed', 'https://[::1]:8080/feed', true],
  ['bücher.test/feed?u=http://a.test', 'https://xn--bcher-kva.test/feed?u=http://a.test', true],
])('reads %j', (typed, url, schemeGuessed) => {
  expect(parseFeedAddress(typed)).toEqual({ url, schemeGuessed, credentials: null });
});

it.each([
  ['https://ada:p%40ss%20é@site.test/', 'ada', 'p@ss é'],
  ['ada@mail.test:100%@site.test', 'ada@mail.test', '100%'],
  ['feed://token@site.test', 'token', ''],
])('splits the credentials off %s', (typed, username, password) => {
  expect(parseFeedAddress(typed)).toMatchObject({ url: 'https://site.test/', credentials: { username, password } });
});

it.each([
  ['  ', /empty/],
  ['ftp://ada:secret@site.test/', /http or https/],
  ['file:///feed.xml', /http or https/],
  ['javascript:alert(1)', /http or https/],
  ['mailto:ada@site.test', /http or https/],
  ['/feed.xml', /no host/],
  ['gardening', /no host/],
  ['not an address.', /host name/],
  ['https://ada:secret/x@site.test/', /%2F/],
  [`https://site.test/${'é'.repeat(1000)}`, /longer than 4,096/],
])('refuses %#, naming the cause and no password', (typed, cause) => {
  const refusal = parseFeedAddress(typed);
  expect(refusal).toEqual({ invalid: expect.stringMatching(cause) });
  expect(JSON.stringify(refusal)).not.toContain('secret');
});

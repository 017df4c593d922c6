import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { loopback } from '../../../../../test/support/loopback.js';
import { deeplUrl } from './providers/deepl.js';
import { createTranslator, translationSettings } from './translation-settings.js';

const KEY = 'secret-key';
const shout = (text) => text.toUpperCase();
const completion = (content, finish_reason = 'stop') => [200, { choices: [{ finish_reason, message: { content } }] }];

/** Each service's endpoint, limits and answer, as its specification has them. They translate into capitals. */
const SERVICES = {
  libretranslate({ q, source, target, format, api_key }, { url }) {
    if (url !== '/translate') return [404, { error: 'Not Found' }];
    if (api_key !== KEY) return [403, { error: 'Invalid API key' }];
    if (!source || !target || format !== 'text' || q.length > 2000) return [400, { error: 'Invalid request' }];
    return [200, { translatedText: shout(q) }];
  },
  deepl({ text, target_lang }, { url, headers }) {
    if (url !== '/v2/translate') return [404, { message: 'Not found' }];
    if (headers.authorization !== `DeepL-Auth-Key ${KEY}`) return [403, { message: 'Forbidden' }];
    if (headers['content-length'] > 128 * 1024) return [413, { message: 'Request Entity Too Large' }];
    if (!target_lang || text.length > 50) return [400, { message: 'Bad request' }];
    return [200, { translations: text.map((each) => ({ detected_source_language: 'ES', text: shout(each) })) }];
  },
  openai({ model, messages }, { url, headers }) {
    if (url !== '/chat/completions' || model !== 'small') return [404, { error: { message: 'Not found' } }];
    if (headers.authorization !== `Bearer ${KEY}`) return [401, { error: { message: 'Incorrect API key provided' } }];
    return completion(shout(messages.at(-1).content));
  },
};

const create = (environment) => createTranslator(z.object(translationSettings).parse(environment), 'Feedlog/test');
const opened = [];

async function service(provider, answer = SERVICES[provider], { path = '', ...settings } = {}) {
  const bodies = [];
  const server = await loopback(async (req, res) => {
    bodies.push(await json(req));
    const [status, body, headers] = answer(bodies.at(-1), req) ?? [];
    if (status) res.writeHead(status, headers).end(JSON.stringify(body));
  });
  const translator = create({
    TRANSLATION_PROVIDER: provider,
    TRANSLATION_URL: server.url + path,
    TRANSLATION_API_KEY: KEY,
    TRANSLATION_MODEL: 'small',
    ...settings,
  });
  opened.push(translator);
  const translate = (more) => translator.translate({ title: null, text: 'hola mundo', sourceLanguage: 'es', ...more });
  return { bodies, translate };
}

afterEach(() => Promise.all(opened.splice(0).map((translator) => translator.close())));

describe.each(Object.keys(SERVICES))('%s', (provider) => {
  it('translates a long text whole, with its paragraphs', async () => {
    const sentences = (count, from) => Array.from({ length: count }, (_, n) => `Frase "ñ" 語 ${from}-${n}.`).join(' ');
    const text = [sentences(8000, 'a'), ...Array.from({ length: 120 }, (_, n) => `  - ${sentences(2, n)}\n***`)].join(
      '\n\n',
    );
    const { translate } = await service(provider);
    expect(await translate({ title: 'título', text })).toEqual({
      sourceLanguage: 'es',
      targetLanguage: 'en',
      provider,
      title: 'TÍTULO',
      text: shout(text),
    });
  });

  it('fails for good on a wrong key', async () => {
    const { translate } = await service(provider, undefined, { TRANSLATION_API_KEY: 'wrong' });
    await expect(translate()).rejects.toMatchObject({ code: 'translation_unauthorized', retryable: false });
  });
});

it.each([
  [
    'libretranslate',
    [429, { error: 'Slowdown' }, { 'retry-after': '9' }],
    'unavailable',
    { retryable: true, retryAfterMs: 9000 },
  ],
  ['libretranslate', [500, { error: 'Cannot translate text' }], 'unavailable', { retryable: true }],
  [
    'libretranslate',
    [400, { error: `es is not supported ${KEY}` }],
    'rejected',
    { message: 'LibreTranslate answered 400: es is not supported …' },
  ],
  ['libretranslate', [200, { translatedText: '' }], 'incomplete', {}],
  ['libretranslate', [200, '<html>'], 'incomplete', {}],
  ['libretranslate', [307, {}, { location: '/elsewhere' }], 'rejected', {}],
  ['deepl', [456, { message: 'Quota exceeded' }], 'quota', {}],
  ['deepl', [529, { message: 'Too many requests' }], 'unavailable', { retryable: true }],
  ['deepl', [200, { translations: [] }], 'incomplete', {}],
  ['openai', [429, { error: { message: 'No credit', code: 'insufficient_quota' } }], 'quota', {}],
  [
    'openai',
    [429, { error: { message: 'Slow down', code: 'rate_limit_exceeded' } }],
    'unavailable',
    { retryable: true },
  ],
  [
    'openai',
    [404, { error: { message: 'No such model' } }],
    'rejected',
    { message: expect.stringContaining('No such model') },
  ],
  ['openai', completion('HOLA', 'length'), 'incomplete', {}],
  ['openai', completion(null, 'content_filter'), 'rejected', {}],
  ['openai', [200, { choices: [] }], 'incomplete', {}],
])('%s answering %j is %s', async (provider, answer, code, more) => {
  const { translate } = await service(provider, () => answer);
  await expect(translate()).rejects.toMatchObject({ code: `translation_${code}`, retryable: false, ...more });
});

it('gives up on a provider that hangs', async () => {
  const { translate } = await service('deepl', () => undefined, { TRANSLATION_TIMEOUT_SECONDS: '0.1' });
  await expect(translate()).rejects.toMatchObject({ code: 'translation_unavailable', retryable: true });
});

it.each([
  ['merges paragraphs', (text) => completion(`<think>\nHm.\n</think>\n${shout(text).replaceAll('\n\n', ' ')}`)],
  [
    'runs out of tokens',
    (text) => (text.length > 9 ? completion(text.slice(0, -1), 'length') : completion(shout(text))),
  ],
])('asks for less at a time when a model %s', async (_, answer) => {
  const { translate } = await service('openai', ({ messages }) => answer(messages[1].content));
  expect((await translate({ text: 'uno\n\ndos\ntres\n\ncuatro' })).text).toBe('UNO\n\nDOS\nTRES\n\nCUATRO');
});

it('goes on from where a rate limit stopped it', async () => {
  let calls = 0;
  const limited = (...request) => (++calls === 2 ? [429, {}] : SERVICES.libretranslate(...request));
  const { translate, bodies } = await service('libretranslate', limited, { TRANSLATION_CHUNK_CHARACTERS: '100' });
  const text = `${'a'.repeat(90)}\n${'b'.repeat(90)}`;
  await expect(translate({ text })).rejects.toMatchObject({ retryable: true });
  expect((await translate({ text })).text).toBe(shout(text));
  expect(bodies.map(({ q }) => q[0])).toEqual(['a', 'b', 'b']);
});

it.each([
  ['libretranslate', null, 'zh-TW', { source: 'auto', target: 'zt' }],
  ['libretranslate', 'no', 'en-GB', { source: 'nb', target: 'en' }],
  ['deepl', 'pt-BR', 'en', { source_lang: 'PT', target_lang: 'EN-US' }],
  ['deepl', 'zh', 'zh-Hant', { source_lang: 'ZH', target_lang: 'ZH-HANT' }],
  ['deepl', 'en', 'de-AT', { target_lang: 'DE' }],
  ['deepl', 'tl', 'es-MX', { source_lang: 'TL', target_lang: 'ES-419' }],
  ['deepl', 'ku', 'fil', { source_lang: 'KMR', target_lang: 'TL' }],
  ['deepl', 'en', 'es-419', { target_lang: 'ES-419' }],
  ['deepl', 'en', 'es', { target_lang: 'ES' }],
  ['deepl', 'en', 'fr-CA', { target_lang: 'FR-CA' }],
  ['deepl', 'en', 'de-CH', { target_lang: 'DE-CH' }],
  ['deepl', 'kok', 'prs', { source_lang: 'GOM', target_lang: 'PRS' }],
  ['libretranslate', 'en', 'pt-BR', { target: 'pb' }],
  ['libretranslate', 'pt-BR', 'en', { source: 'pt' }],
  ['libretranslate', 'tl', 'pt', { source: 'tl', target: 'pt' }],
  [
    'openai',
    'es',
    'pt_BR',
    { messages: [{ content: expect.stringContaining('from Spanish into Brazilian Portuguese') }, {}] },
  ],
])('names the languages as %s does: %s to %s', async (provider, sourceLanguage, targetLanguage, expected) => {
  const { translate, bodies } = await service(provider);
  await translate({ sourceLanguage, targetLanguage });
  expect(bodies).toMatchObject([expected]);
});

it('sends nothing when there is nothing to do, or too much', async () => {
  const { translate, bodies } = await service('deepl');
  expect((await translate({ sourceLanguage: 'en-GB' })).skipped).toMatch(/already in/);
  expect((await translate({ text: ' 42 ' })).skipped).toMatch(/no words/);
  await expect(translate({ text: 'a'.repeat(1_000_001) })).rejects.toMatchObject({ code: 'translation_too_long' });
  expect(bodies).toEqual([]);
  expect((await (await service('none')).translate()).skipped).toMatch(/TRANSLATION_PROVIDER/);
});

describe('settings', () => {
  it.each(['/', '/v2', '/v2/translate/'])('takes a URL that ends in %s', async (path) => {
    expect((await (await service('deepl', undefined, { path })).translate()).text).toBe('HOLA MUNDO');
  });

  it("picks DeepL's host by the key", () => {
    expect([deeplUrl('a:fx'), deeplUrl('a')]).toEqual(['https://api-free.deepl.com', 'https://api.deepl.com']);
  });

  it.each([
    [{ TRANSLATION_PROVIDER: 'libretranslate' }, 'TRANSLATION_URL'],
    [{ TRANSLATION_PROVIDER: 'deepl' }, 'TRANSLATION_API_KEY'],
    [{ TRANSLATION_PROVIDER: 'openai', TRANSLATION_URL: 'http://localhost/v1' }, 'TRANSLATION_MODEL'],
    [{ TRANSLATION_URL: 'http://localhost' }, 'TRANSLATION_PROVIDER'],
    [{ TRANSLATION_TARGET_LANGUAGE: 'english' }, 'TRANSLATION_TARGET_LANGUAGE'],
  ])('refuses %j by naming %s', (environment, variable) => expect(() => create(environment)).toThrow(variable));
});

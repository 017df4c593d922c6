import { spawnSync } from 'node:child_process';
import { Apertium, chooseMode } from './apertium.js';
import { Translator } from '../translator.js';

const installed = String(spawnSync('apertium', ['-l']).stdout).includes('eng-spa');
const withApertium = installed ? describe : describe.skip;
const translate = (request, options = {}) =>
  new Translator({ provider: new Apertium({ timeoutMs: 50_000, ...options }), targetLanguage: 'en' }).translate({
    title: null,
    text: 'The dog eats.',
    sourceLanguage: 'en',
    targetLanguage: 'es',
    ...request,
  });

it('skips with the reason when Apertium is not installed', async () => {
  expect((await translate({}, { executable: '/no/such/apertium' })).skipped).toMatch(
    /English to Spanish is not installed/,
  );
});

it.each([
  ['hr', 'en', 'hbs-eng'],
  ['bs', 'en', 'hbs-eng'],
  ['en', 'hr', 'eng-hbs_HR'],
  ['en', 'sr', 'eng-hbs_SR'],
  ['id', 'ms', 'ind-zlm'],
  ['es', 'en-US', 'spa-eng_US'],
  ['es', 'en', 'spa-eng'],
  ['sl', 'en', undefined],
])('translates %s to %s in the mode %s', (source, target, mode) => {
  const modes = ['hbs-eng', 'eng-hbs_SR', 'eng-hbs_HR', 'ind-zlm', 'spa-eng_US', 'spa-eng'];
  expect(chooseMode(modes, { source: new Intl.Locale(source), target: new Intl.Locale(target) })).toBe(mode);
});

withApertium(installed ? 'real Apertium' : 'real Apertium (skipped: apertium-eng-spa is not installed)', () => {
  it('translates into the default language', async () => {
    expect(
      await translate({ title: 'La casa', text: 'El perro come.', sourceLanguage: 'es-MX', targetLanguage: null }),
    ).toEqual({
      sourceLanguage: 'es-MX',
      targetLanguage: 'en',
      provider: 'apertium',
      title: 'The house',
      text: 'The dog eats.',
    });
  });

  it('keeps lines, unknown words and the signs that mean something to Apertium', async () => {
    const { text } = await translate({
      text: 'The dog [zzyx] ^1$ \\ <2> 😀\n\n\n  The house\n42\nThe\uffffcat\0 eats.',
    });
    expect(text).toMatch(/^El perro \[zzyx\] \^1\$ \\ <2> 😀\n\n\n {2}La casa\n42\nEl gato +come\.$/);
  });

  it('translates every paragraph of a long text', async () => {
    const lines = (words) => Array.from({ length: 2000 }, (_, n) => `${words} ${n + 2}.`).join('\n\n');
    expect((await translate({ text: lines('The black dog eats') })).text).toBe(lines('El perro negro come'));
  });

  it('skips a pair that it lacks, and a language that is not known', async () => {
    expect((await translate({ sourceLanguage: 'ja' })).skipped).toMatch(/Japanese to Spanish is not installed/);
    expect((await translate({ sourceLanguage: null })).skipped).toMatch(/not known/);
  });

  it('is stopped at its deadline', async () => {
    await expect(translate({}, { timeoutMs: 1 })).rejects.toMatchObject({
      code: 'translation_unavailable',
      retryable: true,
    });
  });
});

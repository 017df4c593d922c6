import { z } from 'zod';
import { scriptOf } from '../languages.js';
import { ProviderApi, type ProviderApiOptions } from './provider-api.js';
import { asParagraphs, type Provider } from '../provider.js';

const answer = z.object({ translatedText: z.string() });

export function libreTranslate(options: ProviderApiOptions): Provider {
  const api = new ProviderApi('LibreTranslate', '/translate', options);
  return {
    name: 'libretranslate',
    limits: { characters: 2000, texts: 50 },
    // A list in `q` would count against the server's rate limit once for each paragraph.
    translate: (texts, { source, target }, signal) =>
      asParagraphs(texts, async (q) => {
        const body = { q, source: source ? code(source) : 'auto', target: targetCode(target), format: 'text' };
        return (await api.post({ ...body, api_key: options.apiKey }, answer, { signal })).translatedText;
      }),
    close: () => api.close(),
  };
}

/** The general Portuguese model reads Brazilian text too, and more servers have it. */
function targetCode(locale: Intl.Locale): string {
  return locale.language === 'pt' && locale.region === 'BR' ? 'pb' : code(locale);
}

function code(locale: Intl.Locale): string {
  if (locale.language === 'zh' && scriptOf(locale) === 'Hant') return 'zt';
  return locale.language === 'fil' ? 'tl' : locale.language;
}

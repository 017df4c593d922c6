import { z } from 'zod';
import { scriptOf } from './languages.js';
import { ProviderApi, type ProviderApiOptions } from './provider-api.js';
import type { Provider } from './provider.js';

const answer = z.object({ translations: z.array(z.object({ text: z.string() })) });

/** Keys of the free plan end in ":fx", and work only on its own host. */
export function deeplUrl(apiKey: string): string {
  return apiKey.endsWith(':fx') ? 'https://api-free.deepl.com' : 'https://api.deepl.com';
}

export function deepl(options: ProviderApiOptions & { apiKey: string }): Provider {
  const api = new ProviderApi('DeepL', '/v2/translate', { ...options, url: options.url.replace(/\/v2\/?$/, '') });
  const authorization = `DeepL-Auth-Key ${options.apiKey}`;
  return {
    name: 'deepl',
    // JSON takes up to six bytes for a character, and a request may have 128 KiB.
    limits: { characters: 20_000, texts: 50 },
    async translate(text, { source, target }, signal) {
      const body = { text, source_lang: source?.language.toUpperCase(), target_lang: targetCode(target) };
      const { translations } = await api.post(body, answer, { authorization, signal });
      return translations.map((translation) => translation.text);
    },
    close: () => api.close(),
  };
}

/** DeepL wants a variant for English and Portuguese, and takes none for most languages. */
function targetCode(locale: Intl.Locale): string {
  const { language, region } = locale.maximize();
  if (language === 'en') return region === 'US' ? 'EN-US' : 'EN-GB';
  if (language === 'pt') return region === 'BR' ? 'PT-BR' : 'PT-PT';
  return language === 'zh' && scriptOf(locale) === 'Hant' ? 'ZH-HANT' : language.toUpperCase();
}

import { z } from 'zod';
import { scriptOf } from '../languages.js';
import { ProviderApi, type ProviderApiOptions } from './provider-api.js';
import type { Provider } from '../provider.js';

const answer = z.object({ translations: z.array(z.object({ text: z.string() })) });

/** The languages that DeepL names otherwise than `Intl` does. */
const CODES: Record<string, string> = { fil: 'TL', ku: 'KMR', kok: 'GOM' };
const REGIONAL_TARGETS = new Set(['DE-CH', 'FR-CA']);
const LATIN_AMERICA = new Set('419 AR BO CL CO CR CU DO EC GT HN MX NI PA PE PR PY SV US UY VE'.split(' '));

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
      const body = { text, source_lang: source && sourceCode(source), target_lang: targetCode(target) };
      const { translations } = await api.post(body, answer, { authorization, signal });
      return translations.map((translation) => translation.text);
    },
    close: () => api.close(),
  };
}

function sourceCode({ language, region }: Intl.Locale): string {
  // `Intl` reads Dari as the Persian of Afghanistan.
  return language === 'fa' && region === 'AF' ? 'PRS' : (CODES[language] ?? language.toUpperCase());
}

/** DeepL wants a variant for English and Portuguese, and takes none for most languages. */
function targetCode(locale: Intl.Locale): string {
  const { language, region = '' } = locale.maximize();
  if (language === 'en') return region === 'US' ? 'EN-US' : 'EN-GB';
  if (language === 'pt') return region === 'BR' ? 'PT-BR' : 'PT-PT';
  if (language === 'es' && LATIN_AMERICA.has(region)) return 'ES-419';
  if (language === 'zh' && scriptOf(locale) === 'Hant') return 'ZH-HANT';
  const regional = `${language.toUpperCase()}-${region}`;
  return REGIONAL_TARGETS.has(regional) ? regional : sourceCode(locale);
}

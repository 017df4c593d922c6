import { z } from 'zod';
import { Apertium } from './providers/apertium.js';
import { deepl, deeplUrl } from './providers/deepl.js';
import { parseLanguage } from './languages.js';
import { libreTranslate } from './providers/libretranslate.js';
import { openAiCompatible } from './providers/openai.js';
import type { Provider } from './provider.js';
import { Translator } from './translator.js';

/** A language that can be translated into, for settings and request bodies. */
export const languageTag = z
  .string()
  .max(35)
  .refine((tag) => parseLanguage(tag) !== undefined, 'must be a language code such as "en", "es" or "pt-BR"');

/** The variables that `readVariables` reads for translation. */
export const translationSettings = {
  TRANSLATION_PROVIDER: z.enum(['apertium', 'libretranslate', 'deepl', 'openai', 'none']).default('apertium'),
  TRANSLATION_URL: z.url({ protocol: /^https?$/ }).optional(),
  TRANSLATION_API_KEY: z
    .string()
    .trim()
    .regex(/^[!-~]+$/, 'must be printable ASCII without spaces')
    .optional(),
  TRANSLATION_MODEL: z.string().trim().min(1).optional(),
  TRANSLATION_TARGET_LANGUAGE: languageTag.default('en'),
  TRANSLATION_CHUNK_CHARACTERS: z.coerce.number().int().min(100).max(20_000).optional(),
  TRANSLATION_TIMEOUT_SECONDS: z.coerce.number().positive().max(3600).default(120),
};

export type TranslationSettings = z.infer<z.ZodObject<typeof translationSettings>>;

/** Call it at start: it throws an Error that names the variable when the settings do not fit the provider. */
export function createTranslator(settings: TranslationSettings, userAgent: string): Translator {
  return new Translator({
    provider: createProvider(settings, userAgent),
    targetLanguage: settings.TRANSLATION_TARGET_LANGUAGE,
    chunkCharacters: settings.TRANSLATION_CHUNK_CHARACTERS,
  });
}

function createProvider(settings: TranslationSettings, userAgent: string): Provider | undefined {
  const { TRANSLATION_PROVIDER: name, TRANSLATION_URL: url, TRANSLATION_API_KEY: apiKey } = settings;
  const common = { apiKey, userAgent, timeoutMs: settings.TRANSLATION_TIMEOUT_SECONDS * 1000 };
  const required = (variable: 'TRANSLATION_URL' | 'TRANSLATION_API_KEY' | 'TRANSLATION_MODEL'): string => {
    const value = settings[variable];
    if (!value) throw new Error(`${variable} must be set when TRANSLATION_PROVIDER is "${name}".`);
    return value;
  };
  switch (name) {
    case 'none':
      return undefined;
    case 'apertium':
      if (!url && !apiKey) return new Apertium(common);
      throw new Error(
        `${url ? 'TRANSLATION_URL' : 'TRANSLATION_API_KEY'} is set, so TRANSLATION_PROVIDER must say whose it is: ` +
          '"libretranslate", "deepl" or "openai".',
      );
    case 'libretranslate':
      return libreTranslate({ ...common, url: required('TRANSLATION_URL') });
    case 'deepl': {
      const key = required('TRANSLATION_API_KEY');
      return deepl({ ...common, apiKey: key, url: url ?? deeplUrl(key) });
    }
    case 'openai':
      return openAiCompatible({ ...common, url: required('TRANSLATION_URL'), model: required('TRANSLATION_MODEL') });
  }
}

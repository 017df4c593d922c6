const NAMES = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });
/** Some of the commonest characters that the two scripts of Chinese write differently. */
const [TRADITIONAL, SIMPLIFIED] = [
  /[這個們說為來對會學國時發經過還點體關]/g,
  /[这个们说为来对会学国时发经过还点体关]/g,
];

/** How the reason begins for a translation that no provider would change. */
export const IN_TARGET_LANGUAGE = 'The page is already in the target language';

/** A page's language is only `zh` in either script, and that alone means the simplified one. */
export function withScript(language: string | null, text: string): string | null {
  const count = (characters: RegExp): number => text.slice(0, 10_000).match(characters)?.length ?? 0;
  return language === 'zh' && count(TRADITIONAL) > count(SIMPLIFIED) ? 'zh-Hant' : language;
}

/** Reads a BCP 47 tag such as "es", "pt-BR" or "spa". Gives undefined unless it names a known language. */
export function parseLanguage(tag: string): Intl.Locale | undefined {
  try {
    const { language, script, region } = new Intl.Locale(tag.trim().replaceAll('_', '-'));
    // Providers know Norwegian by its usual written form.
    return NAMES.of(language) ? new Intl.Locale(language === 'no' ? 'nb' : language, { script, region }) : undefined;
  } catch {
    return undefined;
  }
}

/** Its name in English. */
export function languageName(locale: Intl.Locale): string {
  return NAMES.of(locale.baseName) ?? locale.baseName;
}

export function scriptOf(locale: Intl.Locale): string | undefined {
  return locale.maximize().script;
}

/** Regions do not count, but scripts do: simplified Chinese can be translated into traditional. */
export function isSameLanguage(a: Intl.Locale, b: Intl.Locale): boolean {
  return a.language === b.language && scriptOf(a) === scriptOf(b);
}

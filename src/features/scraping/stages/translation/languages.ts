const NAMES = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });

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

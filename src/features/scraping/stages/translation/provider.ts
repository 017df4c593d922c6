export interface Pair {
  /** Undefined when it is not known. */
  source?: Intl.Locale;
  target: Intl.Locale;
}

/** A translation engine. Chunking, checking and putting the text together again are done for it. */
export interface Provider {
  readonly name: string;
  /** The most that one call is given. */
  readonly limits: { characters: number; texts: number };
  /** The reason to skip this pair, if there is one. */
  whyNot?(pair: Pair): Promise<string | undefined>;
  /** Gives one translation for each text, none of which holds a line break. With any other count, it is given fewer. */
  translate(texts: string[], pair: Pair, signal?: AbortSignal): Promise<string[]>;
  close(): Promise<void> | void;
}

/** For an engine that takes one string: the texts go as its paragraphs. */
export async function asParagraphs(texts: string[], translate: (text: string) => Promise<string>): Promise<string[]> {
  const translation = (await translate(texts.join('\n\n'))).trim();
  return texts.length === 1 ? [translation] : translation.split('\n').filter((line) => line.trim());
}

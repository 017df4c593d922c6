import { LRUCache } from 'lru-cache';
import { sha256 } from '../../../../platform/primitives/ids.js';
import { assemble, type Piece, toBatches, toPieces } from './chunks.js';
import { IN_TARGET_LANGUAGE, isSameLanguage, languageName, parseLanguage } from './languages.js';
import { keepsMarkers, markerText, splitAtMarkers } from './markers.js';
import type { Pair, Provider } from './provider.js';
import { TranslationError } from './translation-error.js';

interface Languages {
  /** A BCP 47 tag, or null when it is not known. */
  sourceLanguage: string | null;
  /** TRANSLATION_TARGET_LANGUAGE by default. */
  targetLanguage?: string | null;
}

export interface TranslationRequest extends Languages {
  title: string | null;
  text: string;
  /** Aborting rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface Translation {
  sourceLanguage: string | null;
  targetLanguage: string;
  provider: string;
  title: string | null;
  text: string;
}

export interface TranslatorOptions {
  /** Without a provider, every text is skipped. */
  provider?: Provider;
  targetLanguage: string;
  /** Overrides the provider's own limit for one request. */
  chunkCharacters?: number;
}

const MAX_CHARACTERS = 1_000_000;
// A word or two can rightly translate to nothing, as "Do" does. Then they are kept as they were.
const MAY_VANISH_CHARACTERS = 20;
const TURNED_OFF = 'Translation is turned off: TRANSLATION_PROVIDER is "none".';
const WRITTEN_WITHOUT_SPACES = new Set(['zh', 'ja']);

/** Translates a text of any length through a provider, whole or not at all, keeping its lines and its markers. */
export class Translator {
  // What was done before a retryable fault. Starting over would be billed twice, and might never get past a rate limit.
  private readonly unfinished = new LRUCache<string, Map<string, string>>({
    max: 16,
    ttl: 3600 * 1000,
    ttlAutopurge: true,
  });

  constructor(private readonly options: TranslatorOptions) {}

  targetOf(targetLanguage: string | null | undefined): Intl.Locale {
    const target = parseLanguage(targetLanguage ?? this.options.targetLanguage);
    if (!target) throw new TranslationError('translation_rejected', 'The target language is not a known language.');
    return target;
  }

  /** The reason to skip any text in these languages, if there is one. */
  async whyNot(languages: Languages): Promise<string | undefined> {
    const { provider } = this.options;
    const pair = this.pairOf(languages);
    if (pair.source && isSameLanguage(pair.source, pair.target)) {
      return `${IN_TARGET_LANGUAGE}, ${languageName(pair.target)}.`;
    }
    return provider ? provider.whyNot?.(pair) : TURNED_OFF;
  }

  /** Gives the translation or the reason to skip it. Throws a TranslationError. */
  async translate(request: TranslationRequest): Promise<Translation | { skipped: string }> {
    const { provider } = this.options;
    const { title, text, sourceLanguage, signal } = request;
    const skipped = await this.whyNot(request);
    if (skipped || !provider) return { skipped: skipped ?? TURNED_OFF };
    if (!/\p{L}/u.test(`${title ?? ''}${text}`)) return { skipped: 'The page has no words to translate.' };
    const pair = this.pairOf(request);
    const [newTitle = '', newText = ''] = await this.translateAll(provider, [title ?? '', text], pair, signal);
    const languages = { sourceLanguage, targetLanguage: pair.target.baseName };
    return { ...languages, provider: provider.name, title: title && newTitle, text: newText };
  }

  async close(): Promise<void> {
    await this.options.provider?.close();
  }

  private pairOf({ sourceLanguage, targetLanguage }: Languages): Pair {
    return { source: parseLanguage(sourceLanguage ?? ''), target: this.targetOf(targetLanguage) };
  }

  private async translateAll(provider: Provider, texts: string[], pair: Pair, signal?: AbortSignal): Promise<string[]> {
    if (texts.some((text) => text.length > MAX_CHARACTERS)) {
      throw new TranslationError('translation_too_long', `The text is over the limit of ${MAX_CHARACTERS} characters.`);
    }
    const limits = { ...provider.limits, characters: this.options.chunkCharacters ?? provider.limits.characters };
    let documents = texts.map((text) => toPieces(text, limits.characters));
    const key = sha256([pair.source, pair.target, ...texts].join('\0'));
    const done = this.unfinished.get(key) ?? new Map<string, string>();
    this.unfinished.delete(key);
    const translatePieces = async (): Promise<void> => {
      const wanted = new Set(documents.flat().flatMap(({ text, words }) => (words && !done.has(text) ? text : [])));
      for (const batch of toBatches([...wanted], limits)) await translateBatch(provider, batch, pair, done, signal);
    };
    // Where a provider has spoilt the markers, the words between them are translated apart. That reads worse, but loses no link.
    const withMarkersSafe = (piece: Piece): Piece[] =>
      keepsMarkers(piece.text, done.get(piece.text) ?? piece.text)
        ? [piece]
        : splitAtMarkers(piece.text).flatMap((part) =>
            typeof part === 'string' ? toPieces(part, limits.characters) : { text: markerText(part), words: false },
          );
    try {
      await translatePieces();
      documents = documents.map((pieces) => pieces.flatMap(withMarkersSafe));
      await translatePieces();
    } catch (error) {
      if (error instanceof TranslationError && error.retryable && done.size > 0) this.unfinished.set(key, done);
      throw error;
    }
    if (done.size === 0) throw incomplete(provider);
    return documents.map((pieces) =>
      assemble(pieces, done, WRITTEN_WITHOUT_SPACES.has(pair.target.language) ? '' : ' '),
    );
  }
}

/** When paragraphs come back merged, dropped or cut short, each half is asked for by itself. */
async function translateBatch(
  provider: Provider,
  texts: string[],
  pair: Pair,
  done: Map<string, string>,
  signal?: AbortSignal,
): Promise<void> {
  signal?.throwIfAborted();
  const answers = await provider.translate(texts, pair, signal);
  if (answers.length === texts.length) {
    for (const [at, text] of texts.entries()) {
      const answer = answers[at]?.trim().replaceAll('\n', ' ');
      if (answer) done.set(text, answer);
      else if (text.length > MAY_VANISH_CHARACTERS) throw incomplete(provider);
    }
    return;
  }
  if (texts.length === 1) throw incomplete(provider);
  const middle = Math.ceil(texts.length / 2);
  for (const half of [texts.slice(0, middle), texts.slice(middle)])
    await translateBatch(provider, half, pair, done, signal);
}

function incomplete({ name }: Provider): TranslationError {
  return new TranslationError('translation_incomplete', `The provider (${name}) left part of the text untranslated.`);
}

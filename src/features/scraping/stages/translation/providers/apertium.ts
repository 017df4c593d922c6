import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { enqueue } from '../../../../../platform/concurrency/enqueue.js';
import { languageName, parseLanguage } from '../languages.js';
import { asParagraphs, type Pair, type Provider } from '../provider.js';
import { TranslationError } from '../translation-error.js';

const RUNS_AT_ONCE = 2;
/** The codes in Apertium's modes that stand for other languages than `Intl` takes them for. */
const COVERED: Record<string, string[]> = { hbs: ['bs', 'hr', 'sr'], sh: ['bs', 'hr', 'sr'], zlm: ['ms'] };

/** Modes are named like "eng-spa", "en-ca", "spa-eng_US" or "eng-hbs_HR". A variant is used only if it is the target. */
export function chooseMode(modes: string[], { source, target }: Pair): string | undefined {
  const covers = (code: string, locale?: Intl.Locale): boolean =>
    locale !== undefined && (COVERED[code] ?? [parseLanguage(code)?.language]).includes(locale.language);
  const find = (wanted: string | undefined): string | undefined =>
    modes.find((mode) => {
      const [, from = '', to = '', variant] = /^([a-z]{2,3})-([a-z]{2,3})(?:_(\w+))?$/.exec(mode) ?? [];
      return covers(from, source) && covers(to, target) && variant === wanted;
    });
  return find(target.language.toUpperCase()) ?? find(target.region) ?? find(undefined);
}

/** Offline translation by the `apertium` program, for the pairs that are installed. */
export class Apertium implements Provider {
  readonly name = 'apertium';
  readonly limits = { characters: 20_000, texts: 1000 };
  private readonly queue = new PQueue({ concurrency: RUNS_AT_ONCE });
  private readonly stoppers = new Set<() => void>();
  // Listed afresh each minute, so that a pair installed later needs no restart.
  private readonly installed = new LRUCache<'modes', string[]>({ max: 1, ttl: 60_000, fetchMethod: () => this.list() });

  constructor(private readonly options: { timeoutMs: number; executable?: string }) {}

  async whyNot(pair: Pair): Promise<string | undefined> {
    if (!pair.source) return 'The language of the page is not known, and Apertium cannot detect it.';
    if (await this.modeFor(pair)) return undefined;
    return (
      `No translation provider is set, and Apertium's pair from ${languageName(pair.source)} to ` +
      `${languageName(pair.target)} is not installed. Install it, or set TRANSLATION_PROVIDER.`
    );
  }

  async translate(texts: string[], pair: Pair, signal?: AbortSignal): Promise<string[]> {
    const mode = await this.modeFor(pair);
    if (!mode) throw new TranslationError('translation_rejected', "Apertium's pair is no longer installed.");
    return enqueue(this.queue, () => asParagraphs(texts, (text) => this.translateFile(mode, text, signal)), signal);
  }

  close(): Promise<void> {
    for (const stop of this.stoppers) stop();
    return Promise.resolve();
  }

  private async modeFor(pair: Pair): Promise<string | undefined> {
    return chooseMode(await this.installed.forceFetch('modes'), pair);
  }

  private async list(): Promise<string[]> {
    try {
      return (await this.run(['-l'])).split(/\s+/);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
      throw error;
    }
  }

  /** It opens /dev/stdin by name, which Node's pipes do not allow, so the text goes in a file. */
  private async translateFile(mode: string, text: string, signal?: AbortSignal): Promise<string> {
    const folder = await mkdtemp(join(tmpdir(), 'feedlog-apertium-'));
    try {
      const file = join(folder, 'text');
      // It takes U+0000 and U+FFFF for the end of the text.
      await writeFile(file, `${text.replaceAll('\0', ' ').replaceAll('\uffff', ' ')}\n`);
      return await this.run(['-u', mode, file], signal);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  private async run(args: string[], signal?: AbortSignal): Promise<string> {
    signal?.throwIfAborted();
    // It is a pipeline of a dozen programs. In a process group of their own, they can all be stopped.
    const child = spawn(this.options.executable ?? 'apertium', args, {
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const stop = (): void => {
      if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid);
    };
    const timer = setTimeout(stop, this.options.timeoutMs);
    signal?.addEventListener('abort', stop);
    this.stoppers.add(stop);
    try {
      const [output] = await Promise.all([readText(child.stdout), once(child, 'close')]);
      signal?.throwIfAborted();
      if (child.exitCode === 0) return output;
      const how = child.signalCode ? 'was stopped before it finished' : `failed with exit code ${child.exitCode}`;
      throw new TranslationError('translation_unavailable', `Apertium ${how}.`, true);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', stop);
      this.stoppers.delete(stop);
    }
  }
}

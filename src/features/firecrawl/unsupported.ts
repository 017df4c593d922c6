import { z } from 'zod';

/** For each option that Feedlog does not act on, whether a value leaves the result as Feedlog gives it anyway. */
export type Tolerated = Record<string, (value: unknown) => boolean>;

const always = (): boolean => true;
const oneOf =
  (...harmless: unknown[]) =>
  (value: unknown): boolean =>
    harmless.includes(value);
const isEmpty = (value: unknown): boolean => Array.isArray(value) && value.length === 0;

/** PDFs are always read whole, from the text that they hold. */
function isPlainPdfParser(parser: unknown): boolean {
  const plain = z.strictObject({ type: z.literal('pdf'), mode: z.enum(['fast', 'auto']).optional() });
  return parser === 'pdf' || plain.safeParse(parser).success;
}

/** What clients say about themselves. */
export const ANY_REQUEST: Tolerated = {
  origin: always,
  integration: always,
  auditMetadata: always,
  zeroDataRetention: oneOf(false),
};

export const ANY_SCRAPE: Tolerated = {
  ...ANY_REQUEST,
  // Every page is fetched anew, and never given to a later request.
  maxAge: always,
  storeInCache: always,
  // Adverts are no part of the main content, and no request is blocked for them.
  blockAds: always,
  // The Python SDK sends true unasked. Certificates are checked even so, and a bad one is an error that says so.
  skipTlsVerification: always,
  // Markdown never holds the data of an image.
  removeBase64Images: oneOf(true),
  proxy: oneOf('basic', 'auto'),
  parsers: (value) => Array.isArray(value) && value.length > 0 && value.every(isPlainPdfParser),
  waitFor: oneOf(0),
  actions: isEmpty,
  includeTags: isEmpty,
  excludeTags: isEmpty,
  mobile: oneOf(false),
  lockdown: oneOf(false),
  redactPII: oneOf(false),
  checkPromptInjection: oneOf(false),
};

export const ANY_CRAWL: Tolerated = {
  ...ANY_REQUEST,
  allowExternalLinks: oneOf(false),
  ignoreRobotsTxt: oneOf(false),
  deduplicateSimilarURLs: oneOf(true),
};

export const ANY_MAP: Tolerated = { ...ANY_REQUEST, ignoreCache: always };

/** An object that refuses, by name, each field that is neither in `schema` nor tolerated. Null stands for a missing field. */
export function refusingOthers<Schema extends z.ZodObject>(
  schema: Schema,
  tolerated: Tolerated,
): z.ZodType<z.output<Schema>> {
  return z.preprocess((given, context) => {
    if (typeof given !== 'object' || given === null || Array.isArray(given)) return given;
    const fields = Object.entries(given).filter(([, value]) => value !== null);
    for (const [name, value] of fields) {
      const isListed = Object.hasOwn(tolerated, name);
      if (Object.hasOwn(schema.shape, name) || (isListed && tolerated[name]?.(value))) continue;
      const message = `Feedlog does not support this ${isListed ? 'value of the ' : ''}option`;
      // A malformed name may hold a whole address with its password.
      context.addIssue({ code: 'custom', path: [/^\w{0,64}/.exec(name)?.[0] ?? ''], message });
    }
    return Object.fromEntries(fields);
  }, schema);
}

import fc, { type Arbitrary } from 'fast-check';
import type { Schema } from './openapi.js';

export const SEED = Number(process.env.FUZZ_SEED ?? 1);
/** Multiplies the number of inputs. */
export const SCALE = Number(process.env.FUZZ_SCALE ?? 1);

const PIECES = [
  ...'\0 \t \r\n \x1b \x7f \x85 \ud800 \udfff \ufeff \uffff \u200b \u202e \u0301 İ ß ﷺ 🌱 日本 ½ ¶'.split(' '),
  ...'" \' \\ / % %00 %ff & = + # ? * - ( ) [ { < ]]> <b> &amp; . .. , : ; ^ $ $& $gt NEAR AND OR NOT Post 1'.split(
    ' ',
  ),
  ' ',
];
const WORDS = '__proto__ constructor prototype toString length $where $ne _id a.b null undefined NaN true'.split(' ');
const NUMBERS = [
  0,
  1,
  2,
  -1,
  -2,
  1.5,
  1e7,
  1e7 + 1,
  2 ** 31 - 1,
  2 ** 31,
  2 ** 32,
  1e15 - 1,
  2 ** 53 - 1,
  2 ** 53,
  1e308,
];

export const oddKey = fc.constantFrom(...WORDS, '', 'user', 'owner', 'limit[$gt]');
const oddNumber = fc.constantFrom(...NUMBERS, 1 - 2 ** 53);

export const oddText = fc.oneof(
  { weight: 4, arbitrary: fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 8 }) },
  fc.string({ unit: 'binary' }),
  fc.constantFrom(...WORDS, '9'.repeat(20), '9'.repeat(400), '1e3', '0x10', '007', '-0', '١٢'),
  oddNumber.map(String),
);

export const oddValue: Arbitrary<unknown> = fc.oneof(
  oddText,
  oddNumber,
  fc.constantFrom(null, true, false, [], [[]], [null], {}),
  fc.array(fc.oneof(oddText, oddNumber), { maxLength: 3 }),
  fc.tuple(oddKey, oddText).map((entry) => Object.fromEntries([entry])),
);

/** Values of the schema's own type: within its bounds, on them, and one past them. */
export function near(schema: Schema): Arbitrary<unknown> {
  const { anyOf, items, type, minimum = 0, maximum = 100, minLength = 0, maxLength = 5000 } = schema;
  if (anyOf) return fc.oneof(...anyOf.map(near));
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (items) return fc.array(near(items), { maxLength: 3 });
  if (type === 'null') return fc.constant(null);
  if (type === 'boolean') return fc.boolean();
  if (type?.includes('integer')) return fc.constantFrom(minimum - 1, minimum, minimum + 1, maximum, maximum + 1);
  const length = fc.constantFrom(Math.max(0, minLength - 1), minLength, maxLength, maxLength + 1);
  const sized = fc.tuple(fc.constantFrom('a', '7', 'ﷺ', '🌱'), length).map(([unit, count]) => unit.repeat(count));
  return fc.oneof({ weight: 3, arbitrary: oddText }, sized);
}

/** A text with something put in, put in place of a part, or cut off. */
export function garbled(text: string): Arbitrary<string> {
  return fc
    .tuple(fc.nat(text.length), fc.constantFrom(0, 1, 4, text.length), oddText)
    .map(([at, cut, piece]) => text.slice(0, at) + piece + text.slice(at + cut));
}

/** A cursor that still decodes, with other numbers and strings in it. */
export function tampered(token: string): Arbitrary<string> {
  // The log's own cursors carry a checksum instead.
  if (/^-?\d+_/.test(token)) return fc.constant(token);
  const like = (value: unknown): Arbitrary<unknown> => {
    if (Array.isArray(value)) return fc.tuple(...value.map(like));
    if (value && typeof value === 'object') {
      return fc.record(Object.fromEntries(Object.entries(value).map(([name, each]) => [name, like(each)])));
    }
    if (typeof value === 'number') return fc.oneof(fc.constantFrom(value, value, value + 1, value - 1), oddNumber);
    return fc.oneof({ weight: 4, arbitrary: fc.constant(value) }, oddText);
  };
  // A list by name adds a log position after a dot.
  const [encoded, ...positions] = token.split('.');
  return fc
    .tuple(like(JSON.parse(Buffer.from(encoded!, 'base64url').toString())), like(positions.map(Number)))
    .map(([value, numbers]) =>
      [Buffer.from(JSON.stringify(value)).toString('base64url'), ...(numbers as number[])].join('.'),
    );
}

/** The names under which a text might be taken for an address. */
const ADDRESS_KEY = /url|href|webhook|streamId/i;

/** A copy of a JSON value in which one part, at any depth, is odd. Addresses stay, since none may be left to chance. */
export function oddInside(value: unknown): Arbitrary<unknown> {
  if (typeof value === 'string') return fc.oneof(garbled(value), oddValue);
  if (!value || typeof value !== 'object') return oddValue;
  const copies = Object.entries(value)
    .filter(([key, part]) => !ADDRESS_KEY.test(key) && !(typeof part === 'string' && part.includes('://')))
    .map(([key, part]) => ({
      weight: 4,
      arbitrary: oddInside(part).map((odd) =>
        Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: odd }),
      ),
    }));
  return fc.oneof(...copies, oddValue);
}

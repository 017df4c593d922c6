import { createRequire } from 'node:module';

/** What can be told of a language's words without a tagger. All patterns are for lower case. */
export interface Grammar {
  /** A word that can be no part of a keyword. */
  isFiller(word: string): boolean;
  /** Words that join two nouns into one phrase, as in "cadena de suministro". */
  connector?: RegExp;
  /** Articles and prepositions. A word that never follows one is seldom a noun. */
  beforeNoun?: RegExp;
  /** The endings of adjectives, in a language that puts them before their noun. */
  adjective?: RegExp;
}

interface Rules extends Omit<Grammar, 'isFiller'> {
  /** The endings of verbs and adverbs, and the vague words that the list of stop words lacks. */
  filler?: RegExp;
}

const oneOf = (words: string): RegExp => new RegExp(`^(?:${words.trim().split(/\s+/).join('|')})$`);

const RULES: Partial<Record<string, Rules>> = {
  es: {
    connector: oneOf('de del'),
    beforeNoun: oneOf('el la los las una? un[oa]s del? al en con sin por sobre entre sus? est[aeo]s? cada'),
    filler: /.{3}(?:mente|[aei]mos|ando|[iy]endo|aron|ieron|aban?|[aei]rán?|[aei]rse|ó)$|^(?:cosas?|gran|grandes)$/,
  },
  pt: {
    connector: oneOf('de d[ao]s?'),
    beforeNoun: oneOf(
      '[oa]s? uma? uns umas de d[ao]s? n[ao]s? aos? às? em com sem por pel[ao]s? sobre entre seus? suas? cada',
    ),
    filler:
      /.{3}(?:mente|[aei]mos|[aei]ndo|[aei]ram|avam?|[aei]rá|ou|-se)$|^(?:coisas?|maior(?:es)?|melhor(?:es)?|grandes)$/,
  },
  it: {
    connector: oneOf('di de[il] dell[aeo] degli'),
    beforeNoun: oneOf('il l[aoe]? i gli un[ao]? di (?:de|a|da|ne|su)(?:i|l|ll[aeo]?|gli) in con su tra fra ogni'),
    filler: /.{3}(?:mente|iamo|[ae]ndo|[aei]vano|[aei]r(?:à|anno|ebbe|si)|ò)$/,
  },
  fr: {
    connector: oneOf('de du des'),
    beforeNoun: oneOf(
      'l[ae]? les une? de? du des aux? en avec sans par sur dans son sa ses leurs? cet? cette ces chaque',
    ),
    filler: /.{3}(?:[ae]mment|(?:ique|elle|ale|euse|ive)ment|aient|[ei]r(?:ait|ont)|ez)$|^(?:choses?|grande?s?)$/,
  },
  ca: { connector: oneOf('de del dels') },
  gl: { connector: oneOf('de d[ao]s?') },
  ro: { connector: oneOf('de') },
  nl: { beforeNoun: oneOf('de het een van in op met voor door over bij deze dit die geen') },
  ru: {
    adjective: /(?:[ыи]й|[ая]я|[ое]е|ые|[кгхчшщ]ие|[ое]го|[ое]му|[ыи]х|ым|ыми|[ую]ю|(?:н|ск|ов)ой)$/,
    filler:
      /.{2}(?:[аеиуыя]ть|[аяе]ют|ает|яет|ует|[аи]ла?и|[ая]ем|[аяеи]те|ся|[лте][аио]?сь)$|^(?:сам[ыаоу]|как[аиоу])|-(?:то|либо|нибудь)$/,
  },
};

/** English words that pages in any language borrow in slogans and titles. None of them is a noun elsewhere. */
const BORROWED = oneOf('the and with this that from your you our are what how more take get make read new best');
const TIME_UNITS = ['minute', 'hour', 'day', 'week', 'month', 'year', 'percent'];

const lists = createRequire(import.meta.url)('stopwords-iso') as Partial<Record<string, string[]>>;
const grammars = new Map<string, Grammar>();

export function grammarOf(language: string): Grammar {
  const grammar = grammars.get(language) ?? createGrammar(language);
  grammars.set(language, grammar);
  return grammar;
}

function createGrammar(language: string): Grammar {
  const { filler, ...rules } = RULES[language] ?? {};
  const list = lists[language];
  const stopWords = new Set([...(list ?? []), ...calendarWords(language)]);
  // With no list to go by, the short words are taken to be the grammatical ones.
  const isShort = (word: string): boolean => word.length < (list ? 2 : 4) && !/^[\p{sc=Han}\p{sc=Hangul}]/u.test(word);
  return {
    ...rules,
    isFiller: (word) => stopWords.has(word) || isShort(word) || BORROWED.test(word) || filler?.test(word) === true,
  };
}

/** The names of the months, the days of the week and the units of time. */
function calendarWords(language: string): string[] {
  const date = new Intl.DateTimeFormat(language, { weekday: 'long', day: 'numeric', month: 'long' });
  const dates = Array.from({ length: 24 }, (_, n) => date.format(new Date(2001, n, 1)));
  const amounts = TIME_UNITS.flatMap((unit) => {
    const amount = new Intl.NumberFormat(language, { style: 'unit', unit, unitDisplay: 'long' });
    return [1, 2, 5].map((count) => amount.format(count));
  });
  const words =
    [...dates, ...amounts]
      .join(' ')
      .toLowerCase()
      .match(/[\p{L}\p{M}-]+/gu) ?? [];
  // Russian gives a month in a date one ending, and others in a sentence.
  return words.flatMap((word) =>
    /[ая]$/.test(word) ? [word, `${word.slice(0, -1)}е`, `${word.slice(0, -1)}ь`] : word,
  );
}

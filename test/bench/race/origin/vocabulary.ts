import { int, pick, type Random, rng } from './random.js';

const FUNCTION_WORDS =
  'the of and to a in is that for it as was with be by on not he this are or his from at which but have ' +
  'an they you were her she there been one all we their has would when if so no will can more out up about into than them ' +
  'only some could time these two may then do first any my now such like our over even most made after also did many';

/** English function words, then made-up words: 30,000 in all, drawn with p ~ 1/rank. */
export class Vocabulary {
  readonly ranked: string[];
  private readonly zipf = new Uint16Array(1 << 21);

  constructor(seed: number) {
    const words = new Set(FUNCTION_WORDS.split(' '));
    const r = rng(seed, -1);
    const onset = 'b c d f g h j k l m n p r s t v w br ch cl dr fl gr pl pr sh st th tr'.split(' ');
    const vowel = 'a e i o u a e i o ai ea ou'.split(' ');
    const coda = ',,,n,r,l,t,m,k,p,nd,st'.split(',');
    while (words.size < 30000) {
      let word = '';
      for (let n = int(r, words.size < 1000 ? 1 : 2, words.size < 5000 ? 2 : 3); n--;)
        word += pick(r, onset) + pick(r, vowel);
      words.add(word + (r() < 0.005 ? 'é' : pick(r, coda)));
    }
    this.ranked = [...words];

    const sum = this.ranked.reduce((total, _, i) => total + 1 / (i + 1), 0);
    for (let i = 0, share = 0, at = 0; i < this.ranked.length; i++) {
      const end = Math.round((share += 1 / (i + 1) / sum) * this.zipf.length);
      this.zipf.fill(i, at, end);
      at = end;
    }
  }

  /** Words from that rank on, with an ending that English stemmers leave alone. */
  searchable(fromRank: number, count: number) {
    return this.ranked
      .slice(fromRank)
      .filter((word) => /^[a-z]{5,}[kp]$/.test(word))
      .slice(0, count);
  }

  words(r: Random, n: number) {
    let text = this.ranked[pick(r, this.zipf)]!;
    while (--n > 0) text += ' ' + this.ranked[pick(r, this.zipf)];
    return text;
  }
}

export const cap = (text: string) => text[0]!.toUpperCase() + text.slice(1);
export const slug = (text: string) => text.replaceAll('é', 'e').replaceAll(' ', '-').toLowerCase();

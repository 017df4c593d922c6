export interface Word {
  /** What its forms have in common. */
  stem: string;
  /** Its index among all the words and punctuation marks of the title and the text. */
  position: number;
}

/** A phrase that could be a keyword, at one place in the text. */
export interface Candidate {
  /** As the text spells it, in lower case. */
  phrase: string;
  /** Without the small words that join a name, such as "of". */
  words: Word[];
  /** The whole name of a person, place, product or the like. */
  isName?: boolean;
  /** If it begins with an ordinal or a measure, the rest: what "6th appearance" and "third appearance" have in common. */
  series?: string;
  /** The stems of the words that touch it, where it is cut from a longer phrase. */
  before?: string;
  after?: string;
  /** Nothing shows that its words belong together, so it counts as a phrase only if the text repeats it. */
  needsRepetition?: boolean;
  /** Nothing here shows that it names a thing: it may be a verb or an adjective. */
  mayBeFiller?: boolean;
}

/** What differs between languages. */
export interface PhraseFinder {
  /** Reads a text whose first line is its title. */
  find(text: string): {
    /** The words that candidates are made of, in order. */
    words: Word[];
    candidates: Candidate[];
    /** The number of positions that the title takes. */
    titleLength: number;
  };
  /** The stems of all the words of a line. */
  stemsOf(line: string): string[];
}

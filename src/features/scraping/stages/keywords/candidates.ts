export interface Word {
  /** As the text spells it, in lower case. */
  text: string;
  /** What its other forms have in common. */
  stem: string;
  /** How many words and marks come before it, those of no phrase included. */
  position: number;
}

/** A phrase that could be a keyword, at one place in the text. */
export interface Candidate {
  phrase: string;
  words: Word[];
  /** No grammar says that its words belong together, so only repetition can. */
  unproven?: boolean;
}

export interface Word {
  /** As the text spells it. */
  text: string;
  /** What its other forms have in common. */
  stem: string;
  /** How many words come before it, those of no phrase included. */
  position: number;
}

/** A phrase that could be a keyword, at one place in the text. */
export type Candidate = Word[];

export const LONGEST_PHRASE = 4;

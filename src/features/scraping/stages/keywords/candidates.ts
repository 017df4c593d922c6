export interface Word {
  /** As the text spells it, in lower case. */
  text: string;
  /** What its other forms have in common. */
  stem: string;
  /** Its index among all the words and punctuation marks of the text. */
  position: number;
}

/** A phrase that could be a keyword, at one place in the text. */
export interface Candidate {
  phrase: string;
  words: Word[];
  /** Found without a part-of-speech tagger, so it counts as a phrase only if the text repeats it. */
  needsRepetition?: boolean;
}

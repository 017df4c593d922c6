/** Limits the growth of a document whose name changes again and again. */
export const MAX_FORMER_NAMES = 16;

/** The latest names that something has had, oldest first, each with the log position of the event that replaced it. */
export type FormerNames = { name: string | null; until: number }[];

/** The former names after the event at `position`, which changed the name from `before` to `after`. */
export function noteRename(
  former: FormerNames,
  before: string | null,
  after: string | null,
  position: number,
): FormerNames {
  return before === after ? former : [...former, { name: before, until: position }].slice(-MAX_FORMER_NAMES);
}

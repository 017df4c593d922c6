// Which category a feed gets when an OPML file offers several, or has no folders.

/** One row of a file. */
export interface Listing {
  /** The feed's normalised address. */
  address: string;
  folder: string | null;
  /** From the row's `category` attribute. */
  attribute: string | null;
}

/** The names of folders that say nothing about their feeds. */
const CATCH_ALL = /^(?:all(?: (?:feeds|items|articles|subscriptions))?|uncategori[sz]ed|unsorted|unfiled)$/i;

/** Reads OPML 2.0's `category`: paths such as `/News/Local` and bare tags, with commas between. The first path counts. */
export function categoryInAttribute(written: string): string | null {
  const values = written.split(',').filter((value) => /[^\s/]/.test(value));
  const parts = (values.find((value) => value.includes('/')) ?? values[0])?.split('/') ?? [];
  return parts.map((part) => part.trim()).findLast(Boolean) ?? null;
}

/** Gives each address the most telling category of its rows, or the first of equally telling ones. */
export function chooseCategories(listings: Listing[]): Map<string, string | null> {
  const members = new Map<string, Set<string>>();
  for (const { address, folder } of listings)
    if (folder !== null) members.set(folder, (members.get(folder) ?? new Set<string>()).add(address));
  const filed = new Set(listings.flatMap(({ address, folder }) => (folder === null ? [] : address)));
  const rankOf = (category: string | null): number => {
    if (category === null) return 0;
    if (CATCH_ALL.test(category)) return 1;
    // A folder that repeats all the others is a catch-all too, in whatever language it is named.
    return members.get(category)?.size === filed.size ? 2 : 3;
  };

  const chosen = new Map<string, string | null>();
  for (const { address, folder, attribute } of listings) {
    const category = rankOf(folder) > 1 ? folder : (attribute ?? folder);
    if (!chosen.has(address) || rankOf(category) > rankOf(chosen.get(address) ?? null)) chosen.set(address, category);
  }
  return chosen;
}

export function isCatchAll(folder: string): boolean {
  return CATCH_ALL.test(folder);
}

/**
 * What each flag is, by its field in the API. The order is that of the digits in an entry's ETag.
 *
 * - `set` names the set of a subscription that stores the flag, and `inSet` is the flag's value for the set's members.
 * - `on` and `off` are the stored events that set and clear it.
 * - `keepsEntry`: an entry in the set stays with the user after they unsubscribe.
 */
export const FLAGS = {
  is_read: { set: 'unread', inSet: false, on: 'EntriesRead', off: 'EntriesUnread', keepsEntry: false },
  is_starred: { set: 'starred', inSet: true, on: 'EntriesStarred', off: 'EntriesUnstarred', keepsEntry: true },
  is_bookmarked: {
    set: 'bookmarked',
    inSet: true,
    on: 'EntriesBookmarked',
    off: 'EntriesUnbookmarked',
    keepsEntry: true,
  },
} as const;

export type FlagName = keyof typeof FLAGS;
export type Flags = Record<FlagName, boolean>;
export type FlagSet = (typeof FLAGS)[FlagName]['set'];
export type FlagEventType = (typeof FLAGS)[FlagName]['on' | 'off'];

export const FLAG_NAMES = Object.keys(FLAGS) as FlagName[];
export const KEEPING_FLAGS = FLAG_NAMES.filter((flag) => FLAGS[flag].keepsEntry);

/** The flag that each type of event changes, and the value that it gives it. */
export const FLAG_CHANGES = Object.fromEntries(
  FLAG_NAMES.flatMap((flag) => [true, false].map((value) => [flagEventType(flag, value), { flag, value }])),
) as Record<FlagEventType, { flag: FlagName; value: boolean }>;

export const FLAG_EVENT_TYPES = Object.keys(FLAG_CHANGES) as FlagEventType[];

export function flagEventType(flag: FlagName, value: boolean): FlagEventType {
  return value ? FLAGS[flag].on : FLAGS[flag].off;
}

/** An object with a field for each flag. */
export function mapFlags<Value>(valueOf: (flag: FlagName) => Value): Record<FlagName, Value> {
  const values = {} as Record<FlagName, Value>;
  for (const flag of FLAG_NAMES) values[flag] = valueOf(flag);
  return values;
}

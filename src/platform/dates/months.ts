const ENGLISH = 'january february march april may june july august september october november december'.split(' ');
const LANGUAGES = 'de de-AT fr es it pt nl sv da nb fi pl cs sk hu ro tr ru uk bg el id ar he'.split(' ');

const english = byPrefix(ENGLISH.map((name, index) => [name, index + 1]));
let foreign: Map<string, number | undefined> | undefined;

/** The month, from 1 to 12, that a lower-case name or abbreviation stands for. */
export function monthNumber(name = ''): number | undefined {
  return english.get(name) ?? (foreign ??= byPrefix(foreignNames())).get(unaccented(name));
}

/** Maps each name, and each start of one from three letters up, to its month: or to nothing, if to two. */
function byPrefix(names: [string, number][]): Map<string, number | undefined> {
  const months = new Map<string, number | undefined>();
  for (const [name, month] of names) {
    for (let length = 3; length < name.length; length++) {
      const prefix = name.slice(0, length);
      months.set(prefix, months.has(prefix) && months.get(prefix) !== month ? undefined : month);
    }
  }
  return new Map([...months, ...names]);
}

function foreignNames(): [string, number][] {
  const styles = [{ month: 'long' }, { month: 'long', day: 'numeric' }, { month: 'short' }] as const;
  const formats = LANGUAGES.flatMap((language) =>
    styles.map((style) => new Intl.DateTimeFormat(language, { ...style, calendar: 'gregory', timeZone: 'UTC' })),
  );
  const names = formats.flatMap((format) =>
    ENGLISH.map((_, index): [string, number] => {
      const name = format.formatToParts(Date.UTC(2000, index, 1)).find(({ type }) => type === 'month')?.value ?? '';
      return [unaccented(name.toLowerCase().replace('.', '')), index + 1];
    }),
  );
  // Windows abbreviates the German March in its own way.
  return [...names, ['mrz', 3]];
}

function unaccented(name: string): string {
  return name.normalize('NFD').replace(/\p{M}/gu, '');
}

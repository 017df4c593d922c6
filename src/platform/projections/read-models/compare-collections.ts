import { inspect, isDeepStrictEqual } from 'node:util';
import type { Position } from '../../event-log/event-log.js';
import type { Apply } from '../runner/apply-page.js';
import type { Difference, Replay } from '../verification/replay.js';
import type { Doc, Stored, StoredModel } from './stored.js';
import { redactAddresses } from '../../primitives/redact.js';

const CHUNK = 500;
const SHOWN_CHARACTERS = 200;

type Id = Doc['_id'];

interface Comparison {
  live: StoredModel;
  scratch: StoredModel;
  replay: Replay;
  /** Writes to `scratch`. */
  apply: Apply;
  report: (difference: Difference) => void;
}

/** Compares every document of a collection that is being written to with its replay. */
export async function compareCollections(comparison: Comparison): Promise<void> {
  const { live, scratch, replay, apply } = comparison;
  await replay.advance(await replay.settled(), apply);
  for await (const ids of idsIn(live)) await compare(comparison, ids);
  for await (const ids of idsIn(scratch)) {
    const both = new Set<Id>(await live.distinct('_id', { _id: { $in: ids } }));
    await compare(
      comparison,
      ids.filter((id) => !both.has(id)),
    );
  }
}

/**
 * Reads the live documents, and advances the replay to the newest of them. A difference that a concurrent write could
 * explain is compared again. Each round decides at least the newest document, so the loop ends even under load.
 */
async function compare({ live, scratch, replay, apply, report }: Comparison, all: Id[]): Promise<void> {
  for (let ids = all; ids.length > 0;) {
    const settled = await replay.settled();
    const found = await documents(live, ids);
    const head = await replay.head();
    const positions = [...found.values()].map(({ position }) => position).filter((position) => position <= head);
    await replay.advance(Math.max(settled, ...positions), apply);
    const replayed = await documents(scratch, ids);
    const erased = await replay.erasedAfter(settled);
    ids = ids.filter((id) => {
      const [actual, expected] = [found.get(String(id)), replayed.get(String(id))];
      const difference = differenceOf(String(id), actual, expected, head);
      if (!difference) return false;
      const inFlight = erased || (expected && expected.position > Math.max(settled, actual?.position ?? 0));
      if (!inFlight) report(difference);
      return inFlight;
    });
  }
}

/** A tombstone counts as no document, since a replay never meets what has been erased. */
function differenceOf(
  id: string,
  live: Stored<Doc> | undefined,
  replayed: Stored<Doc> | undefined,
  head: Position,
): Difference | undefined {
  if (!live || live.gone) return replayed && !replayed.gone ? { id, kind: 'missing', fields: [] } : undefined;
  if (!replayed || replayed.gone) return { id, kind: 'extra', fields: [] };
  const [left, right] = [new Map(Object.entries(live)), new Map(Object.entries(replayed))];
  const fields = [...new Set([...left.keys(), ...right.keys()])]
    // A position matters only if it would block later events.
    .filter((field) =>
      field === 'position' ? !(live.position <= head) : !isDeepStrictEqual(left.get(field), right.get(field)),
    )
    .map((field) => ({ field, ...excerpts(textOf(left.get(field)), textOf(right.get(field))) }));
  return fields.length > 0 ? { id, kind: 'changed', fields } : undefined;
}

function textOf(value: unknown): string | null {
  if (value === undefined) return null;
  if (Buffer.isBuffer(value)) return value.toString();
  return inspect(value, {
    depth: null,
    maxArrayLength: null,
    maxStringLength: null,
    breakLength: Infinity,
    compact: true,
  });
}

/** Both values, from shortly before their first difference. */
function excerpts(live: string | null, replayed: string | null): { live: string | null; replayed: string | null } {
  [live, replayed] = [live && redactAddresses(live), replayed && redactAddresses(replayed)];
  let same = 0;
  while (live && same < live.length && live[same] === replayed?.[same]) same++;
  const start = same < SHOWN_CHARACTERS / 2 ? 0 : same - SHOWN_CHARACTERS / 4;
  const end = start + SHOWN_CHARACTERS;
  const cut = (text: string | null): string | null =>
    text && (start > 0 ? '…' : '') + text.slice(start, end) + (text.length > end ? '…' : '');
  return { live: cut(live), replayed: cut(replayed) };
}

async function documents(collection: StoredModel, ids: Id[]): Promise<Map<string, Stored<Doc>>> {
  const docs = await collection
    .find({ _id: { $in: ids } })
    .batchSize(CHUNK)
    .lean();
  return new Map(docs.map((doc) => [String(doc._id), doc]));
}

async function* idsIn(collection: StoredModel): AsyncGenerator<Id[]> {
  const ids: Id[] = [];
  for await (const { _id } of collection.find().select('_id').hint('_id_').batchSize(CHUNK).lean().cursor()) {
    if (ids.push(_id) === CHUNK) yield ids.splice(0);
  }
  yield ids;
}

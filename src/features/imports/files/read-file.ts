import { decodeText } from '../../../platform/html/decode.js';
import { messageOf } from '../../../platform/primitives/problems.js';
import { readOpml } from '../../feeds/opml/read-opml.contract.js';
import { readAccountExport } from './account-export.js';
import {
  addressOf,
  type Archive,
  archiveOf,
  checkSize,
  counted,
  joinArchives,
  MAX_ENTRIES,
  sizeOf,
  UnreadableArchive,
} from '../archive/archive.js';
import { fromOpml } from '../archive/opml-settings.js';
import { readItems, readSubscriptions, subscriptionsShape } from '../archive/reader-json.js';
import { shaped } from '../archive/shapes.js';
import { isZip, unzip } from './unzip.js';

const KINDS = "OPML, Google Reader JSON, Feedlog's account export, or a zip of those";

/** Reads an upload, whose kind it tells from the content. */
export async function readFile(
  bytes: Uint8Array,
): Promise<{ archive: Archive; characters: number } | { unreadable: string }> {
  try {
    const archive = isZip(bytes) ? await readZip(bytes) : readDocument(bytes, new Map());
    if (archive.entries.length > MAX_ENTRIES)
      throw new UnreadableArchive(`The file has more than ${counted(MAX_ENTRIES, 'entry', 'entries')}.`);
    const characters = sizeOf(archive.entries);
    checkSize(characters);
    return { archive, characters };
  } catch (error) {
    if (error instanceof UnreadableArchive) return { unreadable: error.message };
    throw error;
  }
}

async function readZip(zip: Uint8Array): Promise<Archive> {
  const files = [];
  for await (const file of unzip(zip)) files.push(file);
  // Items come last, since telling their labels from their folders takes the list of feeds.
  const holdsItems = ({ name }: { name: string }): number => Number(/(?<!subscriptions)\.json$/i.test(name));
  const folders = new Map<string | null, string | null>();
  const [parts, skipped]: [Archive[], Archive['skipped']] = [[], []];
  for (const { name, bytes } of files.sort((a, b) => holdsItems(a) - holdsItems(b))) {
    try {
      const part = readDocument(bytes, folders);
      for (const { url, category } of part.feeds) folders.set(addressOf(url), category);
      parts.push(part);
    } catch (error) {
      if (!(error instanceof UnreadableArchive)) throw error;
      skipped.push({ url: name, reason: error.message });
    }
  }
  if (parts.length > 0) return joinArchives([...parts, archiveOf({ skipped })]);
  const [first] = skipped;
  throw new UnreadableArchive(`The zip has nothing to import.${first ? ` ${first.url}: ${first.reason}` : ''}`);
}

function readDocument(bytes: Uint8Array, folders: Map<string | null, string | null>): Archive {
  // With a default label, a <meta charset> in an entry's text is not taken for the file's.
  const text = decodeText(bytes, 'text/plain; charset=us-ascii').trim();
  if (text === '') throw new UnreadableArchive('The file is empty.');
  if (/^[[{]/.test(text)) return readJson(text, folders);
  if (/^--\S+\r\nContent-Disposition/i.test(text) || isZip(bytes) || !/<opml[\s/>]/i.test(text))
    throw new UnreadableArchive(`The file is not ${KINDS}. Send it as the raw body, and not in a form.`);
  const opml = readOpml(bytes);
  if ('unreadable' in opml) throw new UnreadableArchive(opml.unreadable);
  return fromOpml(opml);
}

function readJson(text: string, folders: Map<string | null, string | null>): Archive {
  let json: object;
  try {
    json = JSON.parse(text) as object;
  } catch (error) {
    // The parser's message may quote the file, which may hold a password.
    const place = / at position \d+/.exec(messageOf(error))?.[0] ?? '';
    throw new UnreadableArchive(`The file is not valid JSON${place}. It may be cut off.`);
  }
  if ('exportedAt' in json) return readAccountExport(json);
  if ('subscriptions' in json)
    return readSubscriptions(shaped(subscriptionsShape, json, 'The list of subscriptions').subscriptions);
  // A JSON Feed has items too, and is for subscribing to.
  if ('items' in json && !('version' in json)) return readItems(json, folders);
  throw new UnreadableArchive(`The file is JSON, but not ${KINDS}.`);
}

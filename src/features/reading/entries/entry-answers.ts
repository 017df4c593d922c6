// What the routes that read entries share with those that mark them.
import type { FastifyReply } from 'fastify';
import { etagOf } from '../reader/flag.decisions.js';
import { entryOf, type UserEntry } from './entry-view.js';

export const ETAG = { ETag: 'For `If-Match`.' };
export const NO_ENTRY = { 404: 'No such entry.' };
export const NO_SCOPE = { 404: 'No such source or category.' };

export function sendEntry(reply: FastifyReply, entry: UserEntry): void {
  reply.header('etag', etagOf(entry.body.edits, entry)).send(entryOf(entry));
}

import { Body, Controller, Headers, Param, Query, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiHeader, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { By, type Caller } from '../../../platform/http/access.js';
import { Route } from '../../../platform/http/route.js';
import { entryOf, type UserEntry } from './entry-view.js';
import { type EntryPage, GetEntry, ListEntries } from './entry.queries.js';
import { FlagEntries, FlagEntry, UndoMarkRead } from './mark.commands.js';
import { etagOf } from '../reader/flag.decisions.js';
import { CountUnread } from './unread.queries.js';
import {
  entryListSchema,
  type EntryQuery,
  entryQuery,
  entrySchema,
  type FlagChanges,
  flagsBody,
  type Marked,
  markedSchema,
  type MarkReadBody,
  markReadBody,
  parseEntryId,
  undoneSchema,
  type Unread,
  unreadSchema,
} from './entry.contract.js';

const ETAG = { ETag: 'For `If-Match`.' };
const NO_ENTRY = { 404: 'No such entry.' };
const NO_SCOPE = { 404: 'No such source or category.' };

@ApiTags('Entries')
@Controller()
export class EntriesController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Route('GET /userfeeds', { summary: 'List entries, newest first', returns: entryListSchema, refusals: NO_SCOPE })
  list(@By() caller: Caller, @Query({ schema: entryQuery }) query: EntryQuery): Promise<EntryPage> {
    return this.queries.execute(new ListEntries(caller.actor, query));
  }

  @Route('GET /userfeed/:entryId', {
    summary: 'Get an entry, with its ETag',
    returns: entrySchema,
    headers: ETAG,
    refusals: NO_ENTRY,
  })
  async one(@By() caller: Caller, @Param('entryId') id: string, @Res() reply: FastifyReply): Promise<void> {
    send(reply, await this.queries.execute(new GetEntry(caller.actor, parseEntryId(id))));
  }

  @Route('PUT /userfeed/:entryId', {
    summary: "Set any of an entry's flags",
    returns: entrySchema,
    headers: ETAG,
    refusals: { ...NO_ENTRY, 412: 'The entry has changed since the ETag in `If-Match`.' },
  })
  @ApiHeader({ name: 'if-match', required: false })
  async flag(
    @By() caller: Caller,
    @Param('entryId') id: string,
    @Body({ schema: flagsBody }) flags: FlagChanges,
    @Headers('if-match') ifMatch: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    send(reply, await this.commands.execute(new FlagEntry(caller, parseEntryId(id), flags, ifMatch)));
  }

  @Route('POST /userfeeds/read', {
    summary: 'Mark many entries read',
    description: '`{}` marks all. Each field that is sent narrows that.',
    returns: markedSchema,
    refusals: NO_SCOPE,
  })
  markRead(@By() caller: Caller, @Body({ schema: markReadBody }) selection: MarkReadBody): Promise<Marked> {
    return this.commands.execute(new FlagEntries(caller, selection, { is_read: true }));
  }

  @Route('POST /operations/:operation/undo', {
    summary: 'Make exactly the entries of a bulk mark unread again',
    returns: undoneSchema,
    refusals: { 404: 'No such operation.' },
  })
  async undo(@By() caller: Caller, @Param('operation') operation: string): Promise<{ unmarked: number }> {
    return { unmarked: await this.commands.execute(new UndoMarkRead(caller, operation)) };
  }

  @Route('GET /unread', { summary: 'Count unread entries', returns: unreadSchema })
  unread(@By() caller: Caller): Promise<Unread> {
    return this.queries.execute(new CountUnread(caller.actor));
  }
}

function send(reply: FastifyReply, entry: UserEntry): void {
  reply.header('etag', etagOf(entry.body.edits, entry.flags)).send(entryOf(entry));
}

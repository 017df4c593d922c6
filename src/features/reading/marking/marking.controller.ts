import { Body, Controller, Headers, Param, Res } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { ApiHeader, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { By, type Caller } from '../../../platform/http/access.js';
import { Route } from '../../../platform/http/route.js';
import { ETAG, NO_ENTRY, NO_SCOPE, sendEntry } from '../entries/entry-answers.js';
import {
  type EntryChanges,
  entryChangesBody,
  entrySchema,
  type Marked,
  markedSchema,
  type MarkReadBody,
  markReadBody,
  parseEntryId,
  undoneSchema,
} from '../entries/entry.contract.js';
import { FlagEntries, FlagEntry } from './mark.commands.js';
import { UndoOperation } from './undo.commands.js';

const TOO_MANY_LABELS = { 409: 'The account would have too many labels.' };

@ApiTags('Entries')
@Controller()
export class MarkingController {
  constructor(private readonly commands: CommandBus) {}

  @Route('PUT /userfeed/:entryId', {
    summary: "Set any of an entry's flags, or its labels",
    returns: entrySchema,
    headers: ETAG,
    refusals: { ...NO_ENTRY, ...TOO_MANY_LABELS, 412: 'The entry has changed since the ETag in `If-Match`.' },
  })
  @ApiHeader({ name: 'if-match', required: false })
  async flag(
    @By() caller: Caller,
    @Param('entryId') id: string,
    @Body({ schema: entryChangesBody }) changes: EntryChanges,
    @Headers('if-match') ifMatch: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    sendEntry(reply, await this.commands.execute(new FlagEntry(caller, parseEntryId(id), changes, ifMatch)));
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
    summary: 'Take back exactly what a bulk mark changed',
    returns: undoneSchema,
    refusals: { 404: 'No such operation.', ...TOO_MANY_LABELS },
  })
  async undo(@By() caller: Caller, @Param('operation') operation: string): Promise<{ unmarked: number }> {
    return { unmarked: await this.commands.execute(new UndoOperation(caller, operation)) };
  }
}

import { Body, Controller, Param, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { By, type Caller } from '../../platform/http/access.js';
import { Route } from '../../platform/http/route.js';
import { GetEntry } from '../reading/entries/entry.queries.js';
import { ProcessEntry, SavePage } from './full-text.commands.js';
import { type ProcessBody, processBody, type SaveBody, saveBody } from './full-text.contract.js';
import { entryOf, entrySchema, parseEntryId } from '../reading/entries/entry.contract.js';
import { OVER_QUOTA } from '../accounts/account/storage.contract.js';

const LOCATION = { Location: '`/userfeed/{entryId}`' };

@ApiTags('Entries')
@Controller()
export class FullTextController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Route('POST /userfeed/:entryId/process', {
    summary: "Get an entry's full text, keywords, sentiment and translation",
    description: "They appear in the entry's `processing`. What is done is not done again, and what failed is.",
    status: 202,
    returns: entrySchema,
    headers: LOCATION,
    refusals: { 404: 'No such entry.', 422: 'The entry has no link.', ...OVER_QUOTA },
  })
  async process(
    @By() caller: Caller,
    @Param('entryId') id: string,
    @Body({ schema: processBody }) body: ProcessBody,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const entry = parseEntryId(id);
    await this.commands.execute(new ProcessEntry(caller, entry, body));
    await this.send(reply, caller, entry);
  }

  @Route('POST /userfeeds', {
    summary: 'Save any page as a bookmarked entry, to read later',
    description: 'Its title and content come once the page is scraped. The same address gives the same entry.',
    status: 201,
    returns: entrySchema,
    headers: LOCATION,
    refusals: OVER_QUOTA,
  })
  async save(
    @By() caller: Caller,
    @Body({ schema: saveBody }) body: SaveBody,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.send(reply, caller, await this.commands.execute(new SavePage(caller, body)));
  }

  private async send(reply: FastifyReply, { actor }: Caller, id: number): Promise<void> {
    const entry = await this.queries.execute(new GetEntry(actor, id));
    reply.header('location', `/userfeed/${id}`).send(entryOf(entry));
  }
}

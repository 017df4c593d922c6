import { Body, Controller, Param, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { By, type Caller } from '../../platform/http/access.js';
import { Route } from '../../platform/http/route.js';
import { FileBody } from '../../platform/http/server/bodies.js';
import { NotFound } from '../../platform/primitives/problems.js';
import { OVER_QUOTA } from '../accounts/account/storage.contract.js';
import { ImportFile, ImportFromServer } from './import.commands.js';
import { ListImports } from './import.queries.js';
import { acceptedSchema, type Import, importSchema, MAX_FILE_BYTES, serverImportBody } from './runs/import.contract.js';
import type { Login } from './server/reader-client.js';

const ACCEPTED = { status: 202, returns: acceptedSchema, headers: { Location: "The import's address." } };

@ApiTags('Imports')
@Controller()
export class ImportsController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Route('POST /import', {
    summary: 'Move in from a Google Reader API server',
    description: 'Brings sources, folders, read state, stars and labels. It answers once the login has worked.',
    ...ACCEPTED,
    refusals: { 422: 'The other server cannot be reached, or refuses the login.', ...OVER_QUOTA },
  })
  async fromServer(
    @By() caller: Caller,
    @Body({ schema: serverImportBody }) login: Login,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    accept(reply, await this.commands.execute(new ImportFromServer(caller, login)));
  }

  @Route('POST /import/file', {
    summary: 'Move in from a file',
    description: "OPML, Google Reader JSON, Feedlog's account export, or a zip of those, such as FreshRSS's.",
    ...ACCEPTED,
    refusals: OVER_QUOTA,
  })
  @FileBody('application/octet-stream', MAX_FILE_BYTES)
  async fromFile(@By() caller: Caller, @Res() reply: FastifyReply, @Body() file?: Buffer): Promise<void> {
    accept(reply, await this.commands.execute(new ImportFile(caller, file ?? Buffer.alloc(0))));
  }

  @Route('GET /import/:id', {
    summary: "Get an import's progress, and what it left out",
    returns: importSchema,
    refusals: { 404: 'No such import among the latest 20.' },
  })
  async one(@By() { actor }: Caller, @Param('id') id: string): Promise<Import> {
    const found = (await this.queries.execute(new ListImports(actor))).find((each) => each.id === id);
    if (!found) throw new NotFound('import: none of your latest 20 has this id');
    return found;
  }
}

function accept(reply: FastifyReply, id: string): void {
  reply.header('location', `/import/${id}`).send({ id });
}

import { Body, Controller, Param, Query } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { By, type Caller } from '../../../platform/http/access.js';
import { type Page, pageOf, type PageQuery, pageQuery, paginate } from '../../../platform/http/fields.js';
import { Route } from '../../../platform/http/route.js';
import { DeleteLabel, RenameLabel } from './label.commands.js';
import { type Label, labelBody, labelName, labelSchema } from './label.contract.js';
import { labelKey, ListLabels } from './label.queries.js';

const MISSING = { 404: 'No such label.' };

@ApiTags('Labels')
@Controller()
export class LabelsController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Route('GET /labels', {
    summary: 'List labels, by name',
    description: 'To make one, put it in the `labels` of `PUT /userfeed/{entryId}`. It lasts while an entry has it.',
    returns: pageOf(labelSchema),
  })
  async list(@By() caller: Caller, @Query({ schema: pageQuery }) page: PageQuery): Promise<Page<Label>> {
    return paginate(await this.queries.execute(new ListLabels(caller.actor)), labelKey, page);
  }

  @Route('PUT /labels/:name', {
    summary: 'Rename a label',
    returns: labelSchema,
    refusals: { ...MISSING, 409: 'Another label has this name.' },
  })
  async rename(
    @By() caller: Caller,
    @Param('name', { schema: labelName }) label: string,
    @Body({ schema: labelBody }) { name }: { name: string },
  ): Promise<Label> {
    await this.commands.execute(new RenameLabel(caller, label, name));
    const labels = await this.queries.execute(new ListLabels(caller.actor));
    return labels.find((each) => each.name === name) ?? { name, entries: 0, unread: 0 };
  }

  @Route('DELETE /labels/:name', { summary: 'Take a label off all its entries', refusals: MISSING })
  delete(@By() caller: Caller, @Param('name', { schema: labelName }) label: string): Promise<void> {
    return this.commands.execute(new DeleteLabel(caller, label));
  }
}

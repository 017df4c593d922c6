import { Controller, Param } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { Route } from '../../../platform/http/route.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import { redactAddresses } from '../../../platform/primitives/redact.js';
import { GetUsers } from '../../accounts/account/account.queries.js';
import { entryIdField } from '../../reading/entries/entry.contract.js';
import { type Explanation, explanationSchema } from '../../reading/history/visibility.contract.js';
import { ExplainVisibility } from '../../reading/history/visibility.queries.js';

@ApiTags('Operations')
@Controller()
export class VisibilityController {
  constructor(private readonly queries: QueryBus) {}

  @Route('GET /admin/users/:id/entries/:entryId', {
    summary: 'Explain why a user does or does not see an entry',
    access: 'operator',
    returns: explanationSchema,
    refusals: { 404: 'No such account.' },
  })
  async explain(
    @Param('id') user: string,
    @Param('entryId', { schema: entryIdField }) entry: number,
  ): Promise<Explanation> {
    const [account] = await this.queries.execute(new GetUsers([user]));
    if (!account) throw new NotFound('id: no account has it');
    const explanation = await this.queries.execute(new ExplainVisibility(user, entry));
    return JSON.parse(redactAddresses(JSON.stringify(explanation))) as Explanation;
  }
}

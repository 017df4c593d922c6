import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { size } from '../../../platform/primitives/ranges.js';
import type { Entry } from '../../reading/entries/entry.contract.js';
import { ListEntries } from '../../reading/entries/entry.queries.js';
import { withChanges } from '../definitions/rule-set.js';
import type { PartialRuleBody, PreviewQuery } from '../definitions/rule.contract.js';
import { RuleMatcher } from '../matching/rule-matcher.js';
import { OldEntries } from './old-entries.js';

export interface Preview {
  matched: number;
  items: Entry[];
}

export class PreviewRule extends Query<Preview> {
  constructor(
    readonly user: string,
    readonly body: PartialRuleBody,
    readonly page: PreviewQuery,
  ) {
    super();
  }
}

@QueryHandler(PreviewRule)
export class PreviewRuleHandler implements IQueryHandler<PreviewRule> {
  constructor(
    private readonly oldEntries: OldEntries,
    private readonly matcher: RuleMatcher,
    private readonly queries: QueryBus,
  ) {}

  async execute({ user, body, page }: PreviewRule): Promise<Preview> {
    const rule = withChanges(body);
    await this.matcher.checkPatterns(user, rule);
    const { entries, ids } = await this.oldEntries.matching(user, rule);
    const { items } = await this.queries.execute(new ListEntries(user, { ...page, order: 'newest' }, entries));
    return { matched: size(ids), items };
  }
}

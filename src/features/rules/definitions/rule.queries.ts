import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { type Page, type PageQuery, paginate } from '../../../platform/http/fields.js';
import { ruleIn, viewOf } from './rule-set.js';
import { RuleSets } from './rule-sets.js';
import type { ExportedRule, Rule } from './rule.contract.js';
import type { UserSettings } from './rule.events.js';

/** Oldest first. */
export class ListRules extends Query<Page<Rule>> {
  constructor(
    readonly user: string,
    readonly page: PageQuery,
  ) {
    super();
  }
}

@QueryHandler(ListRules)
export class ListRulesHandler implements IQueryHandler<ListRules> {
  constructor(private readonly ruleSets: RuleSets) {}

  async execute({ user, page }: ListRules): Promise<Page<Rule>> {
    const rules = await this.ruleSets.read(user, (set) => [...set.rules.values()]);
    const { items, next } = paginate(rules, ({ order }) => String(order).padStart(16, '0'), page);
    return { items: items.map(viewOf), next };
  }
}

/** An export holds no secret, and the path of a webhook often is one. */
export class ExportRules extends Query<ExportedRule[]> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ExportRules)
export class ExportRulesHandler implements IQueryHandler<ExportRules> {
  constructor(private readonly ruleSets: RuleSets) {}

  async execute({ user }: ExportRules): Promise<ExportedRule[]> {
    const rules = await this.ruleSets.read(user, (set) => [...set.rules.values()].map(viewOf));
    return rules.map(({ actions: { webhook, ...actions }, ...rule }) => ({
      ...rule,
      actions,
      webhookOrigin: webhook ? new URL(webhook).origin : null,
    }));
  }
}

export class GetRule extends Query<Rule> {
  constructor(
    readonly user: string,
    readonly rule: string,
  ) {
    super();
  }
}

@QueryHandler(GetRule)
export class GetRuleHandler implements IQueryHandler<GetRule> {
  constructor(private readonly ruleSets: RuleSets) {}

  execute({ user, rule }: GetRule): Promise<Rule> {
    return this.ruleSets.read(user, (set) => viewOf(ruleIn(set, rule)));
  }
}

export class GetUserSettings extends Query<UserSettings> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(GetUserSettings)
export class GetUserSettingsHandler implements IQueryHandler<GetUserSettings> {
  constructor(private readonly ruleSets: RuleSets) {}

  execute({ user }: GetUserSettings): Promise<UserSettings> {
    return this.ruleSets.read(user, ({ settings }) => settings);
  }
}

import { Command, CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import type { Caller } from '../../../platform/http/access.js';
import { randomId } from '../../../platform/primitives/ids.js';
import { RequireRoom } from '../../accounts/account/storage.commands.js';
import { CheckScope } from '../../reading/rule-runs/rule-run.queries.js';
import { RuleMatcher } from '../matching/rule-matcher.js';
import { ruleIn, scopeOf, viewOf, withChanges } from './rule-set.js';
import { RuleSets } from './rule-sets.js';
import type { PartialRuleBody, Rule, RuleBody } from './rule.contract.js';
import { changeRule, changeSettings, createRule, deleteRule } from './rule.decisions.js';
import type { UserSettings } from './rule.events.js';

/**
 * `body` must have passed `ruleBody`. Throws `Invalid` for a pattern that is not RE2, `NotFound` for a source or a category
 * that is not the caller's, and `Conflict` past the limits. With `unlessEqual` it gives an equal rule if there is one,
 * so that an import can be repeated.
 */
export class CreateRule extends Command<Rule> {
  constructor(
    readonly caller: Caller,
    readonly body: RuleBody,
    readonly options: { unlessEqual?: boolean } = {},
  ) {
    super();
  }
}

@CommandHandler(CreateRule)
export class CreateRuleHandler implements ICommandHandler<CreateRule> {
  constructor(
    private readonly ruleSets: RuleSets,
    private readonly matcher: RuleMatcher,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  async execute({ caller, body, options: { unlessEqual = false } }: CreateRule): Promise<Rule> {
    const [user, definition] = [caller.actor, withChanges(body)];
    await this.commands.execute(new RequireRoom([user]));
    await this.queries.execute(new CheckScope(user, scopeOf(definition)));
    await this.matcher.checkPatterns(user, definition);
    const ref = { user, rule: randomId('r') };
    const id = await this.ruleSets.change(user, caller, (set) => createRule(set, ref, definition, unlessEqual));
    return this.ruleSets.read(user, (set) => viewOf(ruleIn(set, id)));
  }
}

export class ChangeRule extends Command<Rule> {
  constructor(
    readonly caller: Caller,
    readonly rule: string,
    readonly body: PartialRuleBody,
  ) {
    super();
  }
}

@CommandHandler(ChangeRule)
export class ChangeRuleHandler implements ICommandHandler<ChangeRule> {
  constructor(
    private readonly ruleSets: RuleSets,
    private readonly matcher: RuleMatcher,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  async execute({ caller, rule, body }: ChangeRule): Promise<Rule> {
    const [user, given] = [caller.actor, withChanges(body)];
    await this.ruleSets.read(user, (set) => ruleIn(set, rule));
    await this.commands.execute(new RequireRoom([user]));
    await this.queries.execute(new CheckScope(user, scopeOf(given)));
    await this.matcher.checkPatterns(user, given);
    await this.ruleSets.change(user, caller, (set) => changeRule(set, { user, rule }, body));
    return this.ruleSets.read(user, (set) => viewOf(ruleIn(set, rule)));
  }
}

export class DeleteRule extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly rule: string,
  ) {
    super();
  }
}

@CommandHandler(DeleteRule)
export class DeleteRuleHandler implements ICommandHandler<DeleteRule> {
  constructor(private readonly ruleSets: RuleSets) {}

  async execute({ caller, rule }: DeleteRule): Promise<void> {
    await this.ruleSets.change(caller.actor, caller, (set) => deleteRule(set, { user: caller.actor, rule }));
  }
}

export class ChangeUserSettings extends Command<UserSettings> {
  constructor(
    readonly caller: Caller,
    readonly changes: Partial<UserSettings>,
  ) {
    super();
  }
}

@CommandHandler(ChangeUserSettings)
export class ChangeUserSettingsHandler implements ICommandHandler<ChangeUserSettings> {
  constructor(private readonly ruleSets: RuleSets) {}

  execute({ caller, changes }: ChangeUserSettings): Promise<UserSettings> {
    return this.ruleSets.change(caller.actor, caller, (set) => changeSettings(set, caller.actor, changes));
  }
}

import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Caller } from '../../../platform/http/access.js';
import { size } from '../../../platform/primitives/ranges.js';
import { MarkEntries } from '../../reading/marking/mark.commands.js';
import { changesOf, originOf, ruleIn } from '../definitions/rule-set.js';
import { RuleSets } from '../definitions/rule-sets.js';
import type { Applied } from '../definitions/rule.contract.js';
import { OldEntries } from './old-entries.js';

/** It calls no webhook, since an undo could not take that back. */
export class ApplyRule extends Command<Applied> {
  constructor(
    readonly caller: Caller,
    readonly rule: string,
  ) {
    super();
  }
}

@CommandHandler(ApplyRule)
export class ApplyRuleHandler implements ICommandHandler<ApplyRule> {
  constructor(
    private readonly ruleSets: RuleSets,
    private readonly oldEntries: OldEntries,
    private readonly commands: CommandBus,
  ) {}

  async execute({ caller, rule }: ApplyRule): Promise<Applied> {
    const { definition } = await this.ruleSets.read(caller.actor, (set) => ruleIn(set, rule));
    const { entries, ids } = await this.oldEntries.matching(caller.actor, definition);
    const markings = [{ entries, changes: changesOf(definition.marks) }];
    const origin = originOf(rule, definition.name);
    const { operation } = await this.commands.execute(new MarkEntries(caller, caller.actor, markings, origin));
    return { matched: size(ids), operation };
  }
}

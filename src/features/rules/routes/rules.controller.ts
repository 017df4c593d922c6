import { Body, Controller, Param, Query } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { By, type Caller } from '../../../platform/http/access.js';
import { type Page, pageOf, type PageQuery, pageQuery } from '../../../platform/http/fields.js';
import { Route } from '../../../platform/http/route.js';
import { OVER_QUOTA } from '../../accounts/account/storage.contract.js';
import { ChangeRule, CreateRule, DeleteRule } from '../definitions/rule.commands.js';
import {
  type Applied,
  appliedSchema,
  type PartialRuleBody,
  partialRuleBody,
  type PreviewQuery,
  previewQuery,
  previewSchema,
  type Rule,
  type RuleBody,
  ruleBody,
  ruleSchema,
} from '../definitions/rule.contract.js';
import { GetRule, ListRules } from '../definitions/rule.queries.js';
import { ApplyRule } from '../old-entries/apply.commands.js';
import { type Preview, PreviewRule } from '../old-entries/preview.queries.js';

const NO_RULE = { 404: 'No such rule.' };
const NO_SCOPE = { 404: 'No such source or category.' };
const NO_RULE_OR_SCOPE = { 404: 'No such rule, source or category.' };
const NO_ROOM = {
  409: 'The account would have too many rules, too long ones, or too many with a webhook.',
  ...OVER_QUOTA,
};
const TOO_SLOW = { 422: 'The patterns take too long on these entries.' };

@ApiTags('Rules')
@Controller()
export class RulesController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Route('POST /rules', {
    summary: 'Add a rule',
    description: 'It acts on each entry that arrives from now on and fits all of its conditions.',
    status: 201,
    returns: ruleSchema,
    refusals: { ...NO_SCOPE, ...NO_ROOM },
  })
  create(@By() caller: Caller, @Body({ schema: ruleBody }) body: RuleBody): Promise<Rule> {
    return this.commands.execute(new CreateRule(caller, body));
  }

  @Route('GET /rules', { summary: 'List your rules, oldest first', returns: pageOf(ruleSchema) })
  list(@By() caller: Caller, @Query({ schema: pageQuery }) page: PageQuery): Promise<Page<Rule>> {
    return this.queries.execute(new ListRules(caller.actor, page));
  }

  @Route('GET /rules/:id', { summary: 'Get a rule', returns: ruleSchema, refusals: NO_RULE })
  one(@By() caller: Caller, @Param('id') id: string): Promise<Rule> {
    return this.queries.execute(new GetRule(caller.actor, id));
  }

  @Route('PUT /rules/:id', {
    summary: 'Change a rule',
    description: 'A field that is left out stays as it is, and null clears one. `actions` are replaced together.',
    returns: ruleSchema,
    refusals: { ...NO_RULE_OR_SCOPE, ...NO_ROOM },
  })
  change(
    @By() caller: Caller,
    @Param('id') id: string,
    @Body({ schema: partialRuleBody }) body: PartialRuleBody,
  ): Promise<Rule> {
    return this.commands.execute(new ChangeRule(caller, id, body));
  }

  @Route('DELETE /rules/:id', { summary: 'Delete a rule. What it has done stays', refusals: NO_RULE })
  delete(@By() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.commands.execute(new DeleteRule(caller, id));
  }

  @Route('POST /rules/preview', {
    summary: 'See which of your entries a rule would match',
    returns: previewSchema,
    refusals: { ...NO_SCOPE, ...TOO_SLOW },
  })
  preview(
    @By() caller: Caller,
    @Body({ schema: partialRuleBody }) body: PartialRuleBody,
    @Query({ schema: previewQuery }) page: PreviewQuery,
  ): Promise<Preview> {
    return this.queries.execute(new PreviewRule(caller.actor, body, page));
  }

  @Route('POST /rules/:id/apply', {
    summary: 'Apply a rule to the entries that you already have',
    description: 'It sets the flags and the label, and calls no webhook.',
    returns: appliedSchema,
    refusals: { ...NO_RULE_OR_SCOPE, ...TOO_SLOW, 409: 'The account would have too many labels.' },
  })
  apply(@By() caller: Caller, @Param('id') id: string): Promise<Applied> {
    return this.commands.execute(new ApplyRule(caller, id));
  }
}

import { Injectable } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { Invalid } from '../../../platform/primitives/problems.js';
import { ListCategories } from '../../reading/counts/unread.queries.js';
import type { ImportedSources } from '../../reading/sources/opml.commands.js';
import { ChangeUserSettings, CreateRule } from '../../rules/definitions/rule.commands.js';
import { MAX_RULES, ruleBody } from '../../rules/definitions/rule.contract.js';
import { ApplyRule } from '../../rules/old-entries/apply.commands.js';
import { type ArchivedRule, counted } from '../archive/archive.js';
import { type Importing, orSkip, validated } from './steps.js';

/** Brings in an archive's rules. One that the user has already is not made again. */
@Injectable()
export class RuleImporter {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  async create(importing: Importing, rules: ArchivedRule[], sources: ImportedSources['sources']): Promise<void> {
    if (rules.length === 0) return;
    const { caller } = importing;
    const categories = await this.queries.execute(new ListCategories(caller.actor));
    for (const { feed, category: folder, fields, appliesToOldEntries } of rules.slice(0, MAX_RULES)) {
      const { source, isNew } = (feed !== undefined && sources.get(feed)) || {};
      const category = categories.find(({ name }) => name === folder)?.id;
      const what = typeof fields.name === 'string' ? `The rule "${fields.name.slice(0, 200)}"` : 'A rule';
      const rule = await orSkip(importing, { url: feed ?? '', what }, () => {
        // Without its scope, the rule would act on every entry.
        if ((feed !== undefined && !source) || (folder !== undefined && !category))
          throw new Invalid('its source or category was not imported');
        const body = validated(ruleBody, { ...fields, source, category });
        return this.commands.execute(new CreateRule(caller, body, { unlessEqual: true }));
      });
      if (rule && appliesToOldEntries && isNew)
        await orSkip(importing, { url: feed ?? '', what: `${what}, for the entries already here,` }, () =>
          this.commands.execute(new ApplyRule(caller, rule.id)),
        );
    }
    if (rules.length > MAX_RULES)
      importing.skip({ url: '', reason: `${counted(rules.length - MAX_RULES, 'rule')} past the limit of an account.` });
  }

  async markDuplicatesRead(importing: Importing): Promise<void> {
    await orSkip(importing, { url: '', what: 'The setting for duplicates' }, () =>
      this.commands.execute(new ChangeUserSettings(importing.caller, { duplicates: 'read' })),
    );
  }
}

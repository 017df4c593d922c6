import { Module } from '@nestjs/common';
import { handlersIn } from '../../platform/primitives/providers.js';
import { RuleSets } from './definitions/rule-sets.js';
import * as ruleCommands from './definitions/rule.commands.js';
import * as ruleQueries from './definitions/rule.queries.js';
import { RuleMatcher } from './matching/rule-matcher.js';
import { RuleThreads } from './matching/rule-threads.js';
import { ApplyRuleHandler } from './old-entries/apply.commands.js';
import { OldEntries } from './old-entries/old-entries.js';
import { PreviewRuleHandler } from './old-entries/preview.queries.js';
import { RulesController } from './routes/rules.controller.js';
import { SettingsController } from './routes/settings.controller.js';
import { DeliveryJob, QueueDeliveriesHandler } from './running/delivery.job.js';
import { NewEntries } from './running/new-entries.js';
import { QueueRuleRunsHandler, RulesJob } from './running/rules.job.js';
import { RulesSaga } from './running/rules.saga.js';
import { RunRulesHandler } from './running/run-rules.handler.js';

@Module({
  controllers: [RulesController, SettingsController],
  providers: [
    RuleSets,
    RuleMatcher,
    RuleThreads,
    OldEntries,
    NewEntries,
    RulesSaga,
    RulesJob,
    DeliveryJob,
    ApplyRuleHandler,
    PreviewRuleHandler,
    RunRulesHandler,
    QueueRuleRunsHandler,
    QueueDeliveriesHandler,
    ...handlersIn(ruleCommands, ruleQueries),
  ],
})
export class RulesModule {}

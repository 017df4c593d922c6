import { CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { coalesced } from '../../../platform/concurrency/batched.js';
import { type Cause, ownCause } from '../../../platform/event-log/event.js';
import { randomId } from '../../../platform/primitives/ids.js';
import { Conflict } from '../../../platform/primitives/problems.js';
import { size } from '../../../platform/primitives/ranges.js';
import { ListLabels } from '../../reading/labels/label.queries.js';
import { RecordRuleRun, type RuleEffect } from '../../reading/rule-runs/rule-run.commands.js';
import { type HeldFeed, ListHeldFeeds } from '../../reading/rule-runs/rule-run.queries.js';
import { RunRules } from '../../reading/subscriptions/run-rules.commands.js';
import { runningRules } from '../definitions/rule-set.js';
import { RuleSets } from '../definitions/rule-sets.js';
import { MAX_WAITING_DELIVERIES } from '../definitions/rule.contract.js';
import { suspendRule } from '../definitions/rule.decisions.js';
import { RuleTooCostly } from '../matching/rule-matcher.js';
import { withoutBatch } from './batches.js';
import { NewEntries } from './new-entries.js';

/** No batch begins after this, so that a user's job gives up its slot. */
const RUN_MS = 2000;

@CommandHandler(RunRules)
export class RunRulesHandler implements ICommandHandler<RunRules> {
  /** A process has one run for a user at a time, and the calls that come meanwhile share the next. */
  private readonly running = new Map<string, { run: () => Promise<boolean>; calls: number }>();

  constructor(
    private readonly ruleSets: RuleSets,
    private readonly newEntries: NewEntries,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  execute({ user }: RunRules): Promise<boolean> {
    const shared = this.running.get(user) ?? { run: coalesced(() => this.run(user)), calls: 0 };
    this.running.set(user, shared);
    shared.calls++;
    return shared.run().finally(() => --shared.calls === 0 && this.running.delete(user));
  }

  private async run(user: string): Promise<boolean> {
    const [cause, deadline] = [ownCause(randomId('run')), performance.now() + RUN_MS];
    // Once this makes the rules follow a new source, its next entries queue a job. The earlier ones are listed below.
    await this.ruleSets.updateHold(user, cause);
    let held = await this.queries.execute(new ListHeldFeeds(user));
    while (held.length > 0) {
      held = await this.runBatch(user, cause, held);
      if (performance.now() > deadline) break;
    }
    return held.length === 0;
  }

  /** Gives the entries that are left. A rule that cannot run is suspended, and the batch is left for the other rules. */
  private async runBatch(user: string, cause: Cause, held: HeldFeed[]): Promise<HeldFeed[]> {
    const { rules, settings, deliveryLimit } = await this.ruleSets.read(user, (set) => ({
      rules: runningRules(set),
      settings: set.settings,
      deliveryLimit: size(set.endedDeliveries) + MAX_WAITING_DELIVERIES,
    }));
    let effects: RuleEffect[] = [];
    try {
      const batch = await this.newEntries.effectsOf(user, rules, held);
      effects = batch.effects;
      if (settings.duplicates === 'read') effects.push(...(await this.newEntries.onDuplicates(user, batch.parts)));
      const dropped = await this.commands.execute(new RecordRuleRun(cause, user, { ...batch, deliveryLimit }));
      for (const each of dropped)
        await this.ruleSets.decide(user, cause, () => [{ type: 'RuleWebhooksDropped', data: { user, ...each } }]);
      return withoutBatch(held, batch.parts);
    } catch (error) {
      const atFault =
        error instanceof RuleTooCostly
          ? rules.slice(error.index, error.index + 1).map(({ id }) => id)
          : error instanceof Conflict
            ? await this.pastLabelLimits(user, effects)
            : [];
      if (atFault.length === 0) throw error;
      const reason = (error as Error).message;
      await this.ruleSets.change(user, cause, (set) =>
        atFault.flatMap((rule) => suspendRule(set, { user, rule }, reason)),
      );
      return held;
    }
  }

  /** The rules that would make a new label or, if none would, all that would set one. */
  private async pastLabelLimits(user: string, effects: RuleEffect[]): Promise<string[]> {
    const existing = new Set((await this.queries.execute(new ListLabels(user))).map(({ name }) => name));
    const labelling = effects.filter(({ changes }) => changes.addLabels);
    const creating = labelling.filter(({ changes }) => changes.addLabels?.some((label) => !existing.has(label)));
    return (creating.length > 0 ? creating : labelling).map(({ by }) => by.rule);
  }
}

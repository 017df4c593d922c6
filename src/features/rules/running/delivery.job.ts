import { Injectable } from '@nestjs/common';
import { Command, CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { causedBy, type Recorded } from '../../../platform/event-log/event.js';
import { JobQueue } from '../../../platform/jobs/job-queue.js';
import { type Attempt, hostResource, type Job, JobHandler } from '../../../platform/jobs/job.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import { includes, valuesOf } from '../../../platform/primitives/ranges.js';
import { IsAccountActive } from '../../accounts/account/account.queries.js';
import { entryIds } from '../../feeds/entries/entry-ids.contract.js';
import { entryOf } from '../../reading/entries/entry.contract.js';
import { GetEntry } from '../../reading/entries/entry.queries.js';
import type { RulesRan } from '../../reading/reader/reader.events.js';
import { SendWebhook } from '../../scraping/webhooks/webhook.commands.js';
import { WEBHOOK_BACK_OFF_MS, WEBHOOKS_PER_HOST } from '../../scraping/webhooks/webhook.contract.js';
import { RuleSets } from '../definitions/rule-sets.js';
import type { RuleDefinition, RuleDelivery } from '../definitions/rule.events.js';

const KIND = 'rule-webhook';
const NOT_SENT = { attempts: 0, error: null };
const DISABLED = 'Entries were not sent while the account was disabled.';

/** `at` is when the rule matched. */
type Payload = RuleDelivery & { at: string };

/** Sends one entry to a rule's webhook, at the address that the rule has now. */
@Injectable()
export class DeliveryJob extends JobHandler<Payload> {
  readonly kind = KIND;
  override readonly slots = 16;
  override readonly slotsPerResource = WEBHOOKS_PER_HOST;
  override readonly backOffMs = WEBHOOK_BACK_OFF_MS;

  constructor(
    private readonly ruleSets: RuleSets,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {
    super();
  }

  run(payload: Payload, attempt: Attempt): Promise<void> {
    return this.deliver(payload, attempt).catch(unlessErased);
  }

  private async deliver(payload: Payload, attempt: Attempt): Promise<void> {
    const { user, rule, delivery, entry } = payload;
    const { hasEnded, definition } = await this.ruleSets.read(user, ({ rules, endedDeliveries }) => ({
      hasEnded: includes(endedDeliveries, delivery),
      definition: rules.get(rule)?.definition,
    }));
    if (hasEnded) return;
    const data = {
      user,
      rule,
      delivery,
      entry,
      ...(definition ? await this.send(payload, definition, attempt) : NOT_SENT),
    };
    await this.ruleSets.decide(user, attempt.cause, ({ endedDeliveries }) =>
      includes(endedDeliveries, delivery) ? [] : [{ type: 'RuleWebhookEnded', data }],
    );
  }

  private async send(
    { user, rule, delivery, entry, at }: Payload,
    { name, webhook: url }: RuleDefinition,
    attempt: Attempt,
  ): Promise<{ attempts: number; error: string | null }> {
    const found = await this.queries.execute(new GetEntry(user, entry)).catch((error: unknown) => {
      if (!(error instanceof NotFound)) throw error;
    });
    if (!url || !found) return NOT_SENT;
    if (!(await this.queries.execute(new IsAccountActive(user)))) return { attempts: attempt.number, error: DISABLED };
    const data = { rule: { id: rule, name }, entry: entryOf(found) };
    const body = JSON.stringify({ type: 'rule.matched', timestamp: at, data });
    const outcome = await this.commands.execute(
      new SendWebhook({ user, url, id: `msg_${rule}_${delivery}`, body }, attempt),
    );
    return { attempts: attempt.number, error: 'message' in outcome ? outcome.message : null };
  }
}

export class QueueDeliveries extends Command<void> {
  constructor(readonly event: Recorded<RulesRan>) {
    super();
  }
}

@CommandHandler(QueueDeliveries)
export class QueueDeliveriesHandler implements ICommandHandler<QueueDeliveries> {
  constructor(
    private readonly ruleSets: RuleSets,
    private readonly queue: JobQueue,
  ) {}

  async execute({ event }: QueueDeliveries): Promise<void> {
    const [{ user, deliveries = [] }, cause] = [event.data, causedBy(event)];
    const set = await this.ruleSets.read(user, (state) => state).catch(unlessErased);
    if (!set) return;
    const jobs = deliveries.flatMap(({ rule, first, entries }) => {
      const url = set.rules.get(rule)?.definition.webhook;
      const resource = url ? hostResource(user, url) : undefined;
      const ids = Object.entries(entries).flatMap(([feed, seqs]) => [...valuesOf(entryIds(Number(feed), seqs))]);
      return ids.map((entry, index): Job<Payload> => {
        const payload = { user, rule, delivery: first + index, entry, at: event.at };
        return { kind: KIND, key: `${user}:${payload.delivery}`, owner: user, resource, payload, cause };
      });
    });
    const due = jobs.filter(({ payload }) => !includes(set.endedDeliveries, payload.delivery));
    if (due.length > 0) await this.queue.enqueue(due);
  }
}

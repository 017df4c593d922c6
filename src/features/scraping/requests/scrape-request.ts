import type { Caller } from '../../../platform/http/access.js';
import { takeCredentials } from '../../../platform/outbound/requests/http-request.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import { Invalid } from '../../../platform/primitives/problems.js';
import { ALL_STAGE_NAMES, STAGE_NAMES } from '../stages/stages.js';
import type { Draft, TaskOptions } from '../tasks/task.contract.js';
import type { ScrapeRequested } from '../tasks/task.events.js';

/** Throws `Invalid` for an option that the others would leave without effect. */
export function checkOptions({ html, text, headers, render, stages, ...options }: TaskOptions & Draft): void {
  const [isDraft, hasScreenshot] = [html !== undefined || text !== undefined, stages?.includes('screenshot')];
  const conflicts: [unknown, string][] = [
    [html !== undefined && text !== undefined, 'text: send either html or text, not both'],
    [isDraft && headers, 'headers: nothing is fetched when html or text is sent'],
    [isDraft && render === 'always', 'render: html or text that is sent is never rendered'],
    [isDraft && hasScreenshot, 'stages: a screenshot needs a page to fetch, and not html or text'],
    [options.screenshot && !hasScreenshot, 'screenshot: applies only when stages includes screenshot'],
    [options.webhookData && !options.webhook, 'webhookData: applies only when there is a webhook'],
  ];
  const conflict = conflicts.find(([applies]) => applies);
  if (conflict) throw new Invalid(conflict[1]);
}

/** An option that is not set is left out, so that a repeated request equals the stored one. */
export function scrapeRequestOf(
  { caller, body: options, origin }: { caller: Pick<Caller, 'actor'>; body: TaskOptions & Draft; origin: string },
  task: string,
  given: string,
): ScrapeRequested {
  const { stages, webhook, headers, screenshot, html, text } = options;
  const url = new URL(given);
  const credentials = takeCredentials(url);
  const draftSource = html ?? text;
  return {
    task,
    subject: null,
    user: caller.actor,
    share: caller.actor,
    url: credentials ? url.href : given,
    urlWithCredentials: credentials ? given : null,
    render: options.render,
    stages: stages ? ALL_STAGE_NAMES.filter((name) => stages.includes(name)) : STAGE_NAMES,
    targetLanguage: options.targetLanguage ?? null,
    webhook: webhook ? { url: webhook, origin } : null,
    ...(options.webhookData && { webhookData: true }),
    ...(options.wholePage && { wholePage: true }),
    ...(options.rawHtml && { rawHtml: true }),
    ...(headers && { headers }),
    ...(screenshot && { screenshot }),
    ...(draftSource !== undefined && {
      draft: { type: html === undefined ? 'text' : 'html', hash: sha256(draftSource) },
      draftSource,
    }),
  };
}

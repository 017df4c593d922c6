import { z } from 'zod';
import { flag, pageQuery, positiveInt, text } from '../../../platform/http/fields.js';
import { entrySchema, markedSchema } from '../../reading/entries/entry.contract.js';
import { labelName } from '../../reading/labels/label.contract.js';
import { taskOptions } from '../../scraping/tasks/task.contract.js';
import { compileQuery, matchesNothing } from '../../search/language/language.contract.js';
import { queryField } from '../../search/search.contract.js';
import { PATTERN_FIELDS } from '../matching/patterns.js';

export const MAX_RULES = 1000;
export const MAX_WEBHOOK_RULES = 20;
/** Of all the queries and patterns of an account, which go to a worker thread with each batch. */
export const MAX_CONDITION_CHARACTERS = 250_000;
export const MAX_WAITING_DELIVERIES = 10_000;
const MAX_REGEX = 4000;
const MAX_EXCEPTIONS = 50;

const fieldName = z.enum(PATTERN_FIELDS);

const patternSchema = z
  .object({
    field: z
      .union([fieldName, z.array(fieldName).min(1).max(PATTERN_FIELDS.length)], {
        error: `must be one of ${PATTERN_FIELDS.join(', ')}, or a list of them`,
      })
      .describe('`content` is the HTML, and `text` is that without its markup. Of several fields, any may match.'),
    regex: z
      .string()
      .min(1, 'must not be empty')
      .max(MAX_REGEX, `must be at most ${MAX_REGEX} characters`)
      .regex(/^[^\0\p{Surrogate}]*$/u, 'must be valid Unicode with no zero character')
      .describe('In RE2 syntax. It may match anywhere in the field. Begin it with `(?i)` to ignore case.'),
  })
  .meta({ id: 'RulePattern' });

const actionsSchema = z.object({
  read: flag.optional(),
  star: flag.optional(),
  bookmark: flag.optional(),
  label: labelName.nullish(),
  webhook: taskOptions.shape.webhook.describe('Gets a signed POST with each new entry that matches.'),
});

const ruleFields = z.object({
  name: text(200).nullish(),
  q: queryField
    .pipe(z.string().refine((q) => !q.trim() || !matchesNothing(compileQuery(q)), 'must hold a word or a date'))
    .nullish(),
  pattern: patternSchema.nullish(),
  except: z
    .array(patternSchema)
    .max(MAX_EXCEPTIONS)
    .nullish()
    .describe('An entry that any of these matches is left alone.'),
  source: z.string().max(100).nullish(),
  category: positiveInt.nullish(),
  actions: actionsSchema.refine(
    (actions) => Object.values(actions).some(Boolean),
    'must have read, star, bookmark, label or webhook',
  ),
});

const example = { name: 'No adverts', q: 'title:sponsored OR tag:advert', actions: { read: true } };

export const ruleBody = ruleFields.meta({ examples: [example] });
export type RuleBody = z.output<typeof ruleBody>;

/** For a change or a preview. */
export const partialRuleBody = ruleFields.partial().meta({ examples: [example] });
export type PartialRuleBody = z.output<typeof partialRuleBody>;

export const ruleSchema = z
  .object({
    id: z.string(),
    name: z.string().nullable(),
    q: z.string().nullable(),
    pattern: patternSchema.nullable(),
    except: z.array(patternSchema),
    source: z.string().nullable(),
    category: z.int().nullable(),
    actions: z
      .object({ read: z.boolean(), star: z.boolean(), bookmark: z.boolean(), label: z.string(), webhook: z.string() })
      .partial(),
    suspended: z.string().nullable().describe('Why the rule has stopped running. A `PUT` starts it again.'),
    webhookError: z
      .string()
      .nullable()
      .describe('Why its latest delivery was given up or dropped. Null after a success.'),
  })
  .meta({ id: 'Rule' });
export type Rule = z.infer<typeof ruleSchema>;

export const exportedRuleSchema = ruleSchema.extend({
  webhookOrigin: z.string().nullable().describe('In place of `actions.webhook`, whose path may be a secret.'),
});
export type ExportedRule = z.infer<typeof exportedRuleSchema>;

export const previewQuery = pageQuery.pick({ limit: true }).extend({ content: flag.default(true) });
export type PreviewQuery = z.output<typeof previewQuery>;

export const previewSchema = z
  .object({
    matched: z.int(),
    items: z.array(entrySchema).describe('The newest of them.'),
  })
  .meta({ id: 'RulePreview' });

export const appliedSchema = z
  .object({
    matched: z.int().describe('Also the entries that already had the marks.'),
    operation: markedSchema.shape.operation,
  })
  .meta({ id: 'RuleApplied' });
export type Applied = z.infer<typeof appliedSchema>;

export const settingsSchema = z
  .object({
    duplicates: z.enum(['keep', 'read']).describe('With `read`, a new entry that is a duplicate arrives read.'),
  })
  .meta({ id: 'UserSettings' });
export const settingsBody = z.object(settingsSchema.shape).partial();

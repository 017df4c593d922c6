import type { Pattern, Rule } from '../api/types.js';
import { titleOfView } from '../lists/view.js';

export type PatternField = Extract<Pattern['field'], string>;

export const FIELD_TITLES: Record<PatternField, string> = {
  title: 'title',
  text: 'text',
  content: 'HTML',
  author: 'author',
  tag: 'tag',
  url: 'link',
  commentsUrl: 'link to comments',
};

export function describeFields(field: Pattern['field']): string {
  return [field]
    .flat()
    .map((name) => FIELD_TITLES[name])
    .join(' or ');
}

export function describeConditions({ q, pattern, except, source, category }: Rule): string {
  const conditions = [
    q,
    pattern && `${describeFields(pattern.field)} /${pattern.regex}/`,
    source && `from ${titleOfView({ kind: 'source', id: source })}`,
    category && `in ${titleOfView({ kind: 'category', id: String(category) })}`,
  ];
  return `${conditions.filter(Boolean).join(', ') || 'Every entry'}${except.length > 0 ? ', with exceptions' : ''}`;
}

export function describeActions({ actions: { read, star, bookmark, label, webhook } }: Rule): string {
  return [
    read && 'mute',
    star && 'star',
    bookmark && 'read later',
    label && `label “${label}”`,
    webhook && 'call a webhook',
  ]
    .filter(Boolean)
    .join(', ');
}

export function nameOfRule(rule: Rule): string {
  return rule.name ?? describeConditions(rule);
}

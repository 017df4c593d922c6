import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from '../../shared/ui/button.js';
import { Select, TextField } from '../../shared/ui/fields.js';
import type { FormValues } from '../../shared/ui/form.js';
import type { Pattern, Rule } from '../api/types.js';
import { categories, sources } from '../state/catalog.js';
import { describeFields, FIELD_TITLES, type PatternField } from './describe-rule.js';

export type Conditions = Pick<Rule, 'q' | 'pattern' | 'except' | 'source' | 'category'>;

function patternsIn(values: FormValues, name: string): Pattern[] {
  const fields = values.list(`${name}Field`).map((field) => JSON.parse(field) as Pattern['field']);
  return values.list(name).flatMap((regex, index) => (regex ? { field: fields[index] ?? 'title', regex } : []));
}

/** What `ConditionFields` hold. */
export function conditionsIn(values: FormValues): Conditions {
  return {
    q: values.text('q').trim() || null,
    pattern: patternsIn(values, 'pattern')[0] ?? null,
    except: patternsIn(values, 'except'),
    source: values.text('source') || null,
    category: values.number('category'),
  };
}

function PatternFields({ label, name, initial }: { label: string; name: string; initial?: Pattern | null }): VNode {
  // An imported rule may look in several fields, and keeps that as one more choice.
  const fields = [...(Object.keys(FIELD_TITLES) as PatternField[]), initial?.field ?? 'title'];
  const options = new Map(fields.map((field) => [JSON.stringify(field), describeFields(field)]));
  return (
    <div class="columns">
      <TextField
        label={label}
        name={name}
        defaultValue={initial?.regex ?? ''}
        autocapitalize="none"
        autocomplete="off"
      />
      <Select
        label="In the"
        name={`${name}Field`}
        options={[...options]}
        initial={initial && JSON.stringify(initial.field)}
      />
    </div>
  );
}

/** The options, and the chosen one too if it no longer exists, so that saving does not widen the rule. */
function optionsOf(
  named: { id: string | number; name: string }[],
  chosen: string | number | null,
): [string | number, string][] {
  const gone = chosen === null || named.some(({ id }) => id === chosen) ? [] : [{ id: chosen, name: 'A deleted one' }];
  return [{ id: '', name: 'Any' }, ...gone, ...named].map(({ id, name }) => [id, name]);
}

export function ConditionFields({ initial: { q, pattern, except, source, category } }: { initial: Conditions }): VNode {
  const [exceptions, setExceptions] = useState(except.length);
  return (
    <>
      <TextField
        label="Entries that match"
        name="q"
        defaultValue={q ?? ''}
        autocapitalize="none"
        autocomplete="off"
        hint="As in a search, such as: title:sponsored OR tag:advert"
      />
      <div class="columns">
        <Select label="Source" name="source" options={optionsOf(sources.value, source)} initial={source} />
        <Select label="Category" name="category" options={optionsOf(categories.value, category)} initial={category} />
      </div>
      <details open={pattern !== null || except.length > 0 || undefined}>
        <summary>Regular expressions</summary>
        <div class="stack details-body">
          <PatternFields label="Must match" name="pattern" initial={pattern} />
          {Array.from({ length: exceptions }, (_, index) => (
            <PatternFields key={index} label="Must not match" name="except" initial={except[index]} />
          ))}
          <div>
            <Button onClick={() => setExceptions(exceptions + 1)}>Add an exception</Button>
          </div>
        </div>
      </details>
    </>
  );
}

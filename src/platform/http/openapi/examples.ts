import type { Content, Operation } from './operation.js';

/** The injection token of the application's `RequestExamples`. */
export const REQUEST_EXAMPLES = Symbol('request examples');

/** A body for each route, such as `PUT /source/{id}`. Without one, a viewer fills every field with "string". */
export type RequestExamples = Partial<Record<string, object | string>>;

/** An example in the body's own schema counts where none is `given`. */
export function addExample({ requestBody }: Operation, given: object | string | undefined): void {
  for (const media of Object.values(requestBody?.content ?? {})) {
    if (media) media.example = given ?? media.example ?? media.schema.example;
  }
}

/**
 * Swagger UI ignores the example of a form, and makes up a value for each field that has none of its own. So it is shown
 * only JSON where there is a choice, and otherwise an example for each field. An empty one counts as not given.
 */
export function forSwaggerUi(content: Content): Content {
  const [[type, media] = []] = Object.entries(content);
  if (!type || !media) return content;
  if (type !== 'application/x-www-form-urlencoded') return { [type]: media };
  const example = (media.example ?? {}) as Partial<Record<string, unknown>>;
  const fields = Object.entries(media.schema.properties ?? {});
  const properties = Object.fromEntries(
    fields.map(([name, field]) => [name, { ...field, example: example[name] ?? (field.items ? [] : '') }]),
  );
  return { [type]: { ...media, schema: { ...media.schema, properties } } };
}

import type { StandardSchemaConverter } from '@nestjs/swagger';
import { z } from 'zod';

export interface JsonSchema {
  $ref?: string;
  type?: string;
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | false;
  items?: JsonSchema;
  allOf?: JsonSchema[];
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  required?: string[];
  minProperties?: number;
  readOnly?: boolean;
  example?: unknown;
}

export type NamedSchemas = Partial<Record<string, JsonSchema>>;

/**
 * In an answer, a schema with `.meta({ id })` becomes a component of that name. In a request it is written out, because
 * its fields differ there: one with a default is optional.
 */
export const toJsonSchema: StandardSchemaConverter = (zodSchema, { schemaType }) => {
  // Nest turns this dialect into that of OpenAPI 3.1.
  const options = { io: schemaType, target: 'openapi-3.0', override: forViewers } as const;
  const { definitions = {}, ...schema } = z.toJSONSchema(zodSchema as z.ZodType, options);
  const components = definitions as NamedSchemas;
  return schemaType === 'output' ? { schema, components } : { schema: inlined(schema, components) };
};

/** The schema that `schema` refers to, or itself. */
export function dereferenced({ $ref, ...own }: JsonSchema, named: NamedSchemas): JsonSchema {
  const { allOf: [only, ...others] = [], ...rest } = own;
  if (only && others.length === 0) return { ...dereferenced(only, named), ...rest };
  return $ref ? { ...dereferenced(named[$ref.slice($ref.lastIndexOf('/') + 1)] ?? {}, named), ...own } : own;
}

function forViewers({
  zodSchema,
  jsonSchema,
}: {
  zodSchema: z.core.$ZodType;
  jsonSchema: z.core.JSONSchema.BaseSchema;
}): void {
  // zod drops the examples of any input that it transforms, as it does each flag and list.
  const { examples } = z.globalRegistry.get(zodSchema) ?? {};
  if (Array.isArray(examples)) jsonSchema.examples = examples;
  // It spells out `date-time` as a pattern of 300 characters, from which viewers make up absurd values.
  if (jsonSchema.format === 'date-time') delete jsonSchema.pattern;
}

function inlined(value: unknown, named: NamedSchemas): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => inlined(item, named));
  return Object.fromEntries(
    Object.entries(dereferenced(value, named)).map(([key, part]) => [key, inlined(part, named)]),
  );
}

import type { StandardSchemaConverter } from '@nestjs/swagger';
import { z } from 'zod';

export interface JsonSchema {
  $ref?: string;
  type?: string;
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | false;
  items?: JsonSchema;
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  required?: string[];
  minProperties?: number;
  readOnly?: boolean;
}

export type NamedSchemas = Partial<Record<string, JsonSchema>>;

/**
 * In an answer, a schema with `.meta({ id })` becomes a component of that name. In a request it is written out, because
 * its fields differ there: one with a default is optional.
 */
export const toJsonSchema: StandardSchemaConverter = (zodSchema, { schemaType }) => {
  const { $defs = {}, $schema: _, ...schema } = z.toJSONSchema(zodSchema as z.ZodType, { io: schemaType });
  return schemaType === 'output' ? { schema, components: $defs } : { schema: inlined(schema, $defs as NamedSchemas) };
};

/** The schema that `schema` refers to, or itself. */
export function dereferenced({ $ref, ...own }: JsonSchema, named: NamedSchemas): JsonSchema {
  return $ref ? { ...dereferenced(named[$ref.slice($ref.lastIndexOf('/') + 1)] ?? {}, named), ...own } : own;
}

function inlined(value: unknown, named: NamedSchemas): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => inlined(item, named));
  return Object.fromEntries(
    Object.entries(dereferenced(value, named)).map(([key, part]) => [key, inlined(part, named)]),
  );
}

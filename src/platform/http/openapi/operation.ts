import type { JsonSchema } from './json-schemas.js';

export const IGNORES_UNKNOWN = 'x-ignores-unknown-fields';

export type Content = Partial<Record<string, { schema: JsonSchema; example?: unknown }>>;

/** The parts of an OpenAPI operation that Feedlog reads or completes. */
export interface Operation {
  operationId: string;
  parameters: { name: string; in: string }[];
  requestBody?: { required: boolean; content: Content };
  responses: Partial<Record<number, { content?: Content }>>;
  [IGNORES_UNKNOWN]?: boolean;
}

import type { CanActivate, ExecutionContext } from '@nestjs/common';
import { ApiExtension } from '@nestjs/swagger';
import { distance } from 'fastest-levenshtein';
import type { FastifyRequest } from 'fastify';
import { Invalid } from '../../primitives/problems.js';
import { weakMemo } from '../../primitives/weak-memo.js';
import type { JsonSchema } from '../openapi/json-schemas.js';
import { IGNORES_UNKNOWN, type Operation } from '../openapi/operation.js';

/** For a route or a controller of another product's protocol, whose clients add fields of their own. */
export const IgnoresUnknownFields = ApiExtension(IGNORES_UNKNOWN, true);

const querySchemaOf = weakMemo(({ parameters }: Operation): JsonSchema => {
  const inQuery = parameters.filter((parameter) => parameter.in === 'query');
  return { properties: Object.fromEntries(inQuery.map(({ name }) => [name, {}])) };
});

/** Refuses any field that a route's OpenAPI operation does not list, so that a typo never looks like success. */
export class UnknownFieldsGuard implements CanActivate {
  constructor(private readonly operationOf: (request: FastifyRequest) => Operation | undefined) {}

  canActivate(context: ExecutionContext): boolean {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const { query, body } = request;
    const operation = (body !== undefined || request.url.includes('?')) && this.operationOf(request);
    if (!operation || operation[IGNORES_UNKNOWN]) return true;
    refuseUnknownFields('query', query, querySchemaOf(operation));
    const [content] = Object.values(operation.requestBody?.content ?? {});
    refuseUnknownFields('body', body, content?.schema ?? { properties: {} });
    return true;
  }
}

export function refuseUnknownFields(place: 'query' | 'body', value: unknown, schema: JsonSchema): void {
  const unknown = firstUnknown(value, schema);
  if (!unknown) return;
  // A form without `name=` arrives as one long name, which may be an address with a password.
  const name = unknown.name.replace(/(?<=^.{64}|[:=]).+/s, '…');
  const distanceTo = (known: string): number => distance(name.toLowerCase(), known.toLowerCase());
  const [nearest] = unknown.known.sort((a, b) => distanceTo(a) - distanceTo(b));
  const advice = nearest ? `Did you mean ${nearest}?` : `This route takes no fields in its ${place}.`;
  throw new Invalid(`${unknown.path}${name}: is not a known field. ${advice}`);
}

type UnknownField = { path: string; name: string; known: string[] } | undefined;

function firstUnknown(value: unknown, schema: JsonSchema, path = ''): UnknownField {
  if (typeof value !== 'object' || value === null) return undefined;
  const { properties, items, additionalProperties, anyOf, oneOf } = schema;
  const alternatives = (anyOf ?? oneOf)?.filter(({ type }) => !type || type === 'object' || type === 'array');
  const found = alternatives?.map((alternative) => firstUnknown(value, alternative, path));
  if (found) return found.every(Boolean) ? found[0] : undefined;
  // A value of the wrong type is left for validation to refuse.
  if (Array.isArray(value) ? !items : !properties && !additionalProperties) return undefined;
  for (const [name, field] of Object.entries(value)) {
    const known = properties && Object.hasOwn(properties, name) ? properties[name] : (items ?? additionalProperties);
    if (!known)
      return { path, name, known: Object.keys(properties ?? {}).filter((key) => !properties?.[key]?.readOnly) };
    const inside = firstUnknown(field, known, `${path}${name}.`);
    if (inside) return inside;
  }
  return undefined;
}

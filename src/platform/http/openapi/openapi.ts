import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { VERSION } from '../../config/version.js';
import { problemSchema } from '../route.js';
import { DOCS_PAGE, INTRODUCTION } from './docs-page.js';
import { addExample, REQUEST_EXAMPLES, type RequestExamples } from './examples.js';
import { dereferenced, type JsonSchema, type NamedSchemas, toJsonSchema } from './json-schemas.js';
import { IGNORES_UNKNOWN, type Operation } from './operation.js';
import { capitalised, withPathVariants } from './path-variants.js';

const BEARER = { type: 'http', scheme: 'bearer', bearerFormat: 'opaque' } as const;
const JSON_TYPE = 'application/json';

/**
 * Serves `/openapi.json` and `/docs`, and returns a function that finds a request's operation in that document.
 * The document is made on first use, which keeps it out of start-up.
 */
export function serveDocs(app: INestApplication): (request: FastifyRequest) => Operation | undefined {
  const operations = new Map<string, Operation>();
  let document: OpenAPIObject | undefined;
  const describe = (): OpenAPIObject => {
    if (document) return document;
    document = createDocument(app);
    const examples = app.get<RequestExamples>(REQUEST_EXAMPLES);
    for (const [path, methods] of Object.entries(document.paths)) {
      for (const [method, operation] of Object.entries(methods as Record<string, Operation>)) {
        completeBody(method, operation, document.components?.schemas as NamedSchemas);
        addExample(operation, examples[`${method.toUpperCase()} ${path}`]);
        operation.operationId = operationIdOf(method, path);
        operations.set(routeKey(method, path), operation);
      }
    }
    document.paths = withPathVariants(document.paths);
    return document;
  };
  SwaggerModule.setup('docs', app, describe, DOCS_PAGE);
  return ({ method, routeOptions }) => {
    describe();
    return operations.get(routeKey(method === 'HEAD' ? 'GET' : method, routeOptions.url ?? ''));
  };
}

/** The same for OpenAPI's `/source/{id}` and Fastify's `/source/:id`. */
function routeKey(method: string, path: string): string {
  return `${method.toUpperCase()} ${path.replace(/\{\w+\}|:\w+/g, '*')}`;
}

/** Generators name a client's methods by it: `getSourceByIdHistory` for `GET /source/{id}/history`. */
function operationIdOf(method: string, path: string): string {
  const words = path.replaceAll('{', 'by/').match(/[a-z\d]+/gi) ?? [];
  return method + words.map(capitalised).join('');
}

function createDocument(app: INestApplication): OpenAPIObject {
  const base = new DocumentBuilder()
    .setTitle('Feedlog')
    .setDescription(INTRODUCTION)
    .setVersion(VERSION)
    .setOpenAPIVersion('3.1.0')
    .addBearerAuth({ ...BEARER, description: "A user's login token or API key." })
    .addBearerAuth({ ...BEARER, description: "The operator's token." }, 'operator')
    .build();
  const document = SwaggerModule.createDocument(app, base, { standardSchemaConverter: toJsonSchema });
  const Problem = z.toJSONSchema(problemSchema, { target: 'openapi-3.0' }) as object;
  return { ...document, components: { ...document.components, schemas: { ...document.components?.schemas, Problem } } };
}

/** Adds the rules that hold for every JSON body. */
function completeBody(method: string, operation: Operation, named: NamedSchemas): void {
  const { requestBody, responses, [IGNORES_UNKNOWN]: lenient } = operation;
  const json = requestBody?.content[JSON_TYPE];
  if (!requestBody || !json) return;
  const { schema } = json;
  requestBody.content['application/x-www-form-urlencoded'] = json;
  requestBody.required = Boolean(schema.required ?? schema.minProperties);
  if (!lenient) forbidOtherFields(schema);
  if (method !== 'put' || !schema.properties) return;
  // A client may send back the resource that it got.
  const resource = dereferenced(responses[200]?.content?.[JSON_TYPE]?.schema ?? {}, named).properties ?? {};
  for (const name of Object.keys(resource)) schema.properties[name] ??= { readOnly: true };
}

function forbidOtherFields(schema: JsonSchema): void {
  const { properties, additionalProperties, items, anyOf = [], oneOf = [] } = schema;
  if (properties) schema.additionalProperties ??= false;
  for (const part of [...Object.values(properties ?? {}), additionalProperties, items, ...anyOf, ...oneOf]) {
    if (part) forbidOtherFields(part);
  }
}

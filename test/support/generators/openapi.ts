import { Ajv2020 } from 'ajv/dist/2020.js';
import type { Client } from '../client.js';
import { FORM } from '../clients/reader-app.js';

export type Answer = Awaited<ReturnType<Client['send']>>;
export type Values = Record<string, unknown>;

export interface Schema {
  type?: string | string[];
  anyOf?: Schema[];
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  readOnly?: boolean;
  required?: string[];
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
}

export interface Field {
  name: string;
  /** A body that is a file is the one field `file`. */
  in: 'path' | 'query' | 'header' | 'body';
  required?: boolean;
  schema: Schema;
}

type Content = Record<string, { schema: Schema; example?: unknown }>;

interface Operation {
  parameters?: Field[];
  requestBody?: { content: Content };
  responses: Record<string, { content?: Content; headers?: Record<string, { required?: boolean }> }>;
  security?: Record<string, unknown>[];
}

/** One operation of the server's OpenAPI document. */
export class Route {
  readonly name: string;
  readonly fields: Field[];
  readonly bodyTypes: string[];
  /** The security schemes that it takes, of which `none` stands for no token. */
  readonly callers: string[];

  constructor(
    readonly method: string,
    readonly path: string,
    readonly operation: Operation,
    private readonly errorsOf: (schema: Schema, value: unknown) => string | undefined,
  ) {
    this.name = `${method} ${path}`;
    this.callers = (operation.security ?? [{}]).map((schemes) => Object.keys(schemes)[0] ?? 'none');
    this.bodyTypes = Object.keys(operation.requestBody?.content ?? {});
    const body = Object.values(operation.requestBody?.content ?? {})[0]?.schema;
    const { properties = {}, required = [] } =
      body?.type === 'string' ? { properties: { file: body }, required: ['file'] } : (body ?? {});
    this.fields = [
      ...(operation.parameters ?? []),
      ...Object.entries(properties).map(([name, schema]): Field => ({
        name,
        in: 'body',
        required: required.includes(name),
        schema,
      })),
    ].filter(({ schema }) => !schema.readOnly);
  }

  /** The same operation, with its path's parameters filled in. */
  at(path: string) {
    const parameters = this.operation.parameters?.filter((parameter) => parameter.in !== 'path');
    return new Route(this.method, path, { ...this.operation, parameters }, this.errorsOf);
  }

  /** Puts each value where the document says. One that it does not know goes in the body, or else in the query. */
  send(client: Client, values: Values, type = this.bodyTypes[0], rewrite = (body: string) => body) {
    const placesOf = (name: string): string[] => {
      const places = this.fields.filter((field) => field.name === name).map((field) => field.in);
      return places.length > 0 ? places : [type ? 'body' : 'query'];
    };
    const placed = (place: string) => Object.entries(values).filter(([name]) => placesOf(name).includes(place));
    const path = this.path.replace(/\{(\w+)\}/g, (_, name) => asSegment(values[name]));
    const headers = Object.fromEntries(placed('header').map(([name, value]) => [name, asHeader(value)]));
    const url = `${path}?${asForm(placed('query'))}`;
    if (!type) return client.send(this.method, url, undefined, headers);
    const fields = type === FORM['content-type'] ? asForm(placed('body')) : asJson(placed('body'));
    const body = 'file' in values ? asText(values.file) : fields;
    return client.send(this.method, url, rewrite(body), { ...headers, 'content-type': type });
  }

  /** How an answer departs from the document, if it does. */
  mismatch({ status, headers, text, body }: Answer) {
    const response = this.operation.responses[status];
    if (!response) return 'The status is not documented';
    const lacking = Object.entries(response.headers ?? {}).find(([name, it]) => it.required && !headers.has(name));
    if (lacking) return `The header ${lacking[0]} is missing`;
    if (!response.content) return text ? 'A body is not documented' : undefined;
    const type = headers.get('content-type')?.split(';')[0] ?? 'none';
    const schema = response.content[type]?.schema;
    return schema ? this.errorsOf(schema, body ?? text) : `The content type ${type} is not documented`;
  }
}

export async function routesOf(client: Client) {
  const { paths, components } = await client.ok('GET', '/openapi.json');
  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  const checks = new Map<string, ReturnType<typeof ajv.compile>>();
  const errorsOf = (schema: Schema, value: unknown) => {
    const key = JSON.stringify(schema);
    const check = checks.get(key) ?? ajv.compile({ ...schema, components });
    checks.set(key, check);
    return check(value) ? undefined : ajv.errorsText(check.errors);
  };
  return Object.entries<Record<string, Operation>>(paths).flatMap(([path, operations]) =>
    Object.entries(operations)
      // A variant is a route that is already listed, with one parameter filled in.
      .filter(([, operation]) => !('x-variant-of' in operation))
      .map(([method, operation]) => new Route(method.toUpperCase(), path, operation, errorsOf)),
  );
}

const asText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));
const asJson = (fields: [string, unknown][]) => JSON.stringify(Object.fromEntries(fields));
const encoded = (value: unknown) => encodeURIComponent(Buffer.from(asText(value)).toString());
const asHeader = (value: unknown) => asText(value).replace(/[^ -~\xa0-\xff]/g, '?');

/** An empty segment, or one of dots, would be a request to another route. */
const asSegment = (value: unknown) => encoded(value ?? null).replace(/^\.{0,2}$/, '-');

/** A list repeats its key. */
const asForm = (fields: [string, unknown][]) =>
  fields.flatMap(([name, value]) => [value].flat().map((each) => `${encoded(name)}=${encoded(each)}`)).join('&');

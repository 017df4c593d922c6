import { ApiExtension, type OpenAPIObject } from '@nestjs/swagger';

const VARIANTS = 'x-path-variants';

type Paths = OpenAPIObject['paths'];
type Operation = NonNullable<Paths[string]['get']>;

interface Variants {
  parameter: string;
  /** The `content` of a success, by the parameter's value. */
  contents: Record<string, object>;
}

/** For a GET whose answer depends on a parameter of its path: OpenAPI also lists each value as a path with its own type. */
export function PathForEach(parameter: string, contents: Variants['contents']): MethodDecorator {
  return ApiExtension(VARIANTS, { parameter, contents });
}

export function withPathVariants(paths: Paths): Paths {
  return Object.fromEntries(
    Object.entries(paths).flatMap(([path, item]): [string, Paths[string]][] => {
      if (!item.get || !(VARIANTS in item.get)) return [[path, item]];
      const { [VARIANTS]: variants, ...get } = item.get as Operation & { [VARIANTS]: Variants };
      const typed = Object.entries(variants.contents).map(([value, content]): [string, Paths[string]] => [
        path.replace(`{${variants.parameter}}`, value),
        { get: Object.assign(variantOf(get, variants.parameter, value, content), { 'x-variant-of': path }) },
      ]);
      return [...typed, [path, { ...item, get }]];
    }),
  );
}

export function capitalised(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

function variantOf(operation: Operation, parameter: string, value: string, content: object): Operation {
  return {
    ...operation,
    operationId: operation.operationId?.replace(`By${capitalised(parameter)}`, capitalised(value)),
    summary: `${operation.summary}: ${value}`,
    parameters: operation.parameters?.filter((each) => !('name' in each) || each.name !== parameter),
    responses: { ...operation.responses, 200: { description: 'OK', content: { ...content } } },
  };
}

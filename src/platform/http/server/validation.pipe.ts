import { type ArgumentMetadata, StandardSchemaValidationPipe } from '@nestjs/common';
import { Invalid } from '../../primitives/problems.js';

const MAX_ISSUES = 10;

/** Checks each parameter against its zod schema, and names the fields that fail. */
export class ValidationPipe extends StandardSchemaValidationPipe {
  override async transform<T>(value: T, { schema, type, data }: ArgumentMetadata): Promise<T> {
    if (!schema) return value;
    // A missing body is an empty one, so that the answer names the fields that it lacks.
    const result = await this.validate<T>(type === 'body' && value === undefined ? {} : value, schema);
    if (!result.issues) return result.value;
    const causes = result.issues.slice(0, MAX_ISSUES).map(({ path = [], message }) => {
      const field = path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.');
      return `${field || data || type}: ${message}`;
    });
    throw new Invalid(causes.join('; '));
  }
}

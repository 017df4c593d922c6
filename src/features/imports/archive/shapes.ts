// Readers differ in which fields they send and in their types, so an optional field of the wrong type counts as absent.
import { z } from 'zod';
import { UnreadableArchive } from './archive.js';

export const optionalText = z
  .union([z.string(), z.number().transform(String)])
  .nullable()
  .catch(null);

export function optionalList<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z
    .array(z.unknown())
    .transform((items) => items.flatMap((each) => item.safeParse(each).data ?? []))
    .catch([]);
}

/** Throws `UnreadableArchive`, naming the first field that is wrong. */
export function shaped<Shape extends z.ZodType>(shape: Shape, value: unknown, what: string): z.output<Shape> {
  const { data, error } = shape.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  throw new UnreadableArchive(
    `${what} is not as expected at ${issue?.path.join('.') || 'its top'}: ${issue?.message}.`,
  );
}

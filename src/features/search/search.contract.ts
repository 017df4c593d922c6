import { z } from 'zod';
import { Invalid } from '../../platform/primitives/problems.js';
import { MAX_QUERY_LENGTH } from './language/parse.js';
import { compileQuery } from './language/query.js';

/** For a field named `q`. */
export const queryField = z
  .string()
  .max(MAX_QUERY_LENGTH, { abort: true })
  .superRefine((q, context) => {
    try {
      compileQuery(q);
    } catch (error) {
      if (!(error instanceof Invalid)) throw error;
      context.addIssue(error.message.replace('q: ', ''));
    }
  })
  .describe(
    'Search titles and text: `word`, `"a phrase"`, `prefix*`, `-excluded`, `OR` and parentheses; the fields `title:`, ' +
      '`author:`, `tag:` and `url:`; and dates such as `since:2024-05`, `before:7d` and `date:2024-05-17`.',
  );

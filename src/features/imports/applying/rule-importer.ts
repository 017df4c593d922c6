import { Injectable } from '@nestjs/common';
import type { ArchivedRule } from '../archive/archive.js';
import type { Importing } from './steps.js';

/** Reports an archive's rules, which Feedlog has no counterpart for. */
@Injectable()
export class RuleImporter {
  create(importing: Importing, rules: ArchivedRule[], _sources: unknown): Promise<void> {
    for (const url of new Set(rules.map(({ feed }) => feed ?? '')))
      importing.skip({ url, reason: 'The rules are left out.' });
    return Promise.resolve();
  }

  changeSettings(importing: Importing, settings: object | undefined): Promise<void> {
    if (settings) importing.skip({ url: '', reason: "The account's settings are left out." });
    return Promise.resolve();
  }
}

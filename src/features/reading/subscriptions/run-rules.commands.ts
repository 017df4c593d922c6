import { Command } from '@nestjs/cqrs';

/**
 * Runs a user's rules on the entries that are held now, for a few seconds at most. Gives false if some are left.
 * The rules feature handles it.
 */
export class RunRules extends Command<boolean> {
  constructor(readonly user: string) {
    super();
  }
}

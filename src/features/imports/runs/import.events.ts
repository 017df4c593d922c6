import type { Event, EventKinds } from '../../../platform/event-log/event.js';
import type { Figures, Import } from './import.contract.js';

interface OfImport {
  user: string;
  id: string;
}

export type ImportEnded = Event<'ImportEnded', OfImport & Figures & Pick<Import, 'skipped' | 'error'>>;

/** In `imports-USER`. `ImportProgressed` also shows other processes that the import still runs. */
export type ImportEvent =
  | Event<'ImportRequested', OfImport & Pick<Import, 'from'>>
  | Event<'ImportProgressed', OfImport & Figures>
  | ImportEnded;

export const importEvents: EventKinds<ImportEvent> = { ImportRequested: {}, ImportProgressed: {}, ImportEnded: {} };

export function importsStream(user: string): string {
  return `imports-${user}`;
}

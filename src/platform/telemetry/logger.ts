import type { LoggerService } from '@nestjs/common';
import { pino } from 'pino';
import { redactAddresses, redactErrorText } from '../primitives/redact.js';

const output = process.stdout.isTTY
  ? (await import('pino-pretty')).default({ ignore: 'pid,hostname', translateTime: 'SYS:HH:MM:ss', sync: true })
  : process.stdout;

/** JSON lines, or readable ones on a terminal. Log ids, never addresses or bodies: those can hold secrets. */
export const logger = pino(
  {
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    // The default serialiser copies every property, and database errors carry the documents that they were writing.
    serializers: { err: (error: unknown) => redactErrorText(String(error instanceof Error ? error.stack : error)) },
    hooks: { streamWrite: redactAddresses },
  },
  output,
);

export const nestLogger: LoggerService = {
  log: (message: unknown) => logger.debug(String(message)),
  warn: (message: unknown) => logger.warn(String(message)),
  error: (err: unknown) => logger.error({ err }, 'Nest reported an error'),
};

import { isIP } from 'node:net';
import { logger } from '../../../platform/telemetry/logger.js';

/**
 * The fail2ban filter in docs/deployment.md matches this line. It holds nothing that the caller typed: people put
 * passwords in the username field, and a proxy may pass on any text as `X-Forwarded-For`.
 */
export function logFailedLogin(address: string, kind: 'password' | 'token', user?: string): void {
  logger.warn({ user, kind, address: isIP(address) ? address : 'unknown' }, 'Login failed');
}

import type { Type } from '@nestjs/common';
import type { DiscoveryService } from '@nestjs/core';

/** Every provider in the application that is an instance of `base`. */
export function providersOf<T>(discovery: DiscoveryService, base: abstract new (...args: never[]) => T): T[] {
  const instances = new Set(discovery.getProviders().map(({ instance }): unknown => instance));
  return [...instances].filter((instance): instance is T => instance instanceof base);
}

/** The command and query handlers that some files export, for a module's `providers`. */
export function handlersIn(...files: Record<string, unknown>[]): Type[] {
  const exported = files.flatMap((file) => Object.values(file));
  return exported.filter((value): value is Type => typeof value === 'function' && 'execute' in (value.prototype ?? {}));
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';

/** Runs `code` in a process and group of its own, with the exports of the built module `dist/<path>` as `built`. */
export function runWithModule(path, code, env = process.env) {
  const source = `import * as built from '${pathToFileURL(resolve('dist', path))}';\n${code}`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', source], { env, detached: true });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const closed = once(child, 'close');
  return {
    child,
    closed,
    stderr: () => stderr,
    async nextLine() {
      const { value, done } = await lines.next();
      if (!done) return value;
      await closed;
      throw new Error(stderr);
    },
    async kill() {
      child.kill('SIGKILL');
      await closed;
    },
  };
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../until.js';

/** Runs nginx with one `server` block, and its files in `folder`. Gives the function that stops it. */
export async function startNginx(folder: string, site: string) {
  const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  const main = 'daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {}';
  writeFileSync(join(folder, 'nginx.conf'), `${main} http { access_log off; ${paths.join(' ')} ${site} }`);
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const child = spawn('nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], { env, stdio: 'inherit' });
  const exited = once(child, 'exit');
  await until(() => existsSync(join(folder, 'nginx.pid')));
  return () => (child.kill(), exited);
}

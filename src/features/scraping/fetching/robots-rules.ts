/** What one site's robots.txt says to Feedlog. */
export interface RobotsRules {
  /** In order of precedence, the highest first. */
  rules: Rule[];
  crawlDelayMs: number;
  /** The addresses of its sitemaps, which are for every agent. */
  sitemaps: string[];
}

type Group = Omit<RobotsRules, 'sitemaps'>;

interface Rule {
  allows: boolean;
  /** In octets. */
  length: number;
  /** The pattern's text between its wildcards. The last must end the path, so it is empty unless the pattern ends in `$`. */
  parts: string[];
}

const AGENT = 'feedlog';
const LINE = /^(?:\xef\xbb\xbf)?[ \t]*(user-agent|allow|disallow|crawl-delay)[ \t]*:[ \t]*([^#]*)/i;
const SITEMAP = /^\ufeff?[ \t]*sitemap[ \t]*:[ \t]*([^\s#]+)/gim;
/** Matching runs on the main thread, so a file with thousands of wildcards sees only the start of a long path. */
const MAX_MATCHING_STEPS = 2e7;

/** Reads a file by RFC 9309: the groups that name Feedlog apply, even if they are empty, or else those for `*`. */
export function parseRobots(file: Buffer): RobotsRules {
  const byAgent = new Map<string, Group>();
  let group = new Set<Group>();
  let hasRules = false;
  for (const line of file.toString('latin1').split(/[\r\n]+/)) {
    const [, name = '', rest = ''] = LINE.exec(line) ?? [];
    const [field, value] = [name.toLowerCase(), rest.replace(/(?<![ \t])[ \t]+$/, '')];
    if (field === 'user-agent') {
      if (hasRules) group = new Set();
      hasRules = false;
      const agent = /^[\w*-]*/.exec(value)?.[0].toLowerCase();
      if (agent !== AGENT && agent !== '*') continue;
      const own = byAgent.get(agent) ?? { rules: [], crawlDelayMs: 0 };
      byAgent.set(agent, own);
      group.add(own);
    } else if (field) {
      hasRules = true;
      for (const own of group) {
        if (field === 'crawl-delay') own.crawlDelayMs = Math.max(Number(value) * 1000 || 0, 0);
        else if (value) own.rules.push(parseRule(field === 'allow', value));
      }
    }
  }
  const applying = byAgent.get(AGENT) ?? byAgent.get('*') ?? { rules: [], crawlDelayMs: 0 };
  applying.rules.sort((a, b) => b.length - a.length || Number(b.allows) - Number(a.allows));
  return { ...applying, sitemaps: Array.from(file.toString().matchAll(SITEMAP), ([, address = '']) => address) };
}

export function allows({ rules }: RobotsRules, url: URL): boolean {
  const wildcardRules = rules.filter(({ parts }) => parts.length > 2).length;
  const whole = toOctets(url.pathname, false) + toOctets(url.search, true);
  const path = whole.slice(0, MAX_MATCHING_STEPS / wildcardRules);
  return path === '/robots.txt' || (rules.find(({ parts }) => matches(parts, path))?.allows ?? true);
}

function parseRule(allows: boolean, pattern: string): Rule {
  const isAnchored = pattern.endsWith('$');
  let inQuery = false;
  const parts = (isAnchored ? pattern.slice(0, -1) : `${pattern}*`).split('*').map((part) =>
    part
      .split(/(?=\?)/)
      .map((text) => toOctets(text, (inQuery ||= text.startsWith('?'))))
      .join(''),
  );
  return { allows, parts, length: parts.join('*').length + (isAnchored ? 1 : -1) };
}

/** Undoes percent-encoding, one character for each octet. In a path, an encoded `/` or `?` is no separator, so it stays. */
function toOctets(text: string, inQuery: boolean): string {
  return text.replace(/%([\da-f]{2})/gi, (escape, hex: string) =>
    !inQuery && /[23]f/i.test(hex) ? escape.toUpperCase() : String.fromCharCode(parseInt(hex, 16)),
  );
}

function matches([first = '', ...rest]: string[], path: string): boolean {
  const last = rest.pop();
  if (last === undefined) return path === first;
  if (!path.startsWith(first)) return false;
  let matched = first.length;
  for (const part of rest) {
    const start = path.indexOf(part, matched);
    if (start < 0) return false;
    matched = start + part.length;
  }
  return path.length - last.length >= matched && path.endsWith(last);
}

import { absoluteSrcset, cleanLink, imageAddress, webAddress } from '../addresses.js';
import { MATHML_ELEMENTS, setOf } from '../elements.js';

/** Gives the value to keep for an attribute, or null to drop it. */
type AttributeFilter = (value: string, base: string) => string | null;

const asIs: AttributeFilter = (value) => value;
const size: AttributeFilter = (value) => /^\d{1,5}%?/.exec(value)?.[0] ?? null;
// Any other class could pick up the host page's styles.
const codeLanguage: AttributeFilter = (value) => /\blanguage-[\w+#-]+/.exec(value)?.[0] ?? null;

const cell = { colspan: size, rowspan: size, scope: asIs, align: asIs };
const image = { srcset: absoluteSrcset, sizes: asIs, width: size, height: size };
const edit = { cite: webAddress, datetime: asIs };
const player = { src: webAddress, loop: asIs, muted: asIs };

const keyword: AttributeFilter = (value) => (/^[\w .%-]{1,40}$/.test(value) ? value : null);
const mathml = Object.fromEntries(
  (
    'accent accentunder columnalign columnspan displaystyle fence form largeop linethickness mathvariant ' +
    'movablelimits notation rowspan separator stretchy symmetric'
  )
    .split(' ')
    .map((name) => [name, keyword]),
);
// A larger or a negative space could move a formula over the host page.
const smallSpace: AttributeFilter = (value) => (/^[0-4]?(?:\.\d{1,6})?e[mx]$/.test(value) ? value : null);

const WITH_ATTRIBUTES: Record<string, Record<string, AttributeFilter>> = {
  a: { href: cleanLink },
  audio: player,
  blockquote: { cite: webAddress },
  code: { class: codeLanguage },
  col: { span: size },
  colgroup: { span: size },
  del: edit,
  details: { open: asIs },
  img: { ...image, src: imageAddress, alt: asIs },
  ins: edit,
  li: { value: size },
  math: { display: keyword, alttext: asIs },
  mspace: { width: smallSpace },
  ol: { start: size, reversed: asIs, type: asIs },
  pre: { class: codeLanguage },
  q: { cite: webAddress },
  source: { ...image, src: webAddress, type: asIs, media: asIs },
  td: cell,
  th: cell,
  time: { datetime: asIs },
  track: { src: webAddress, kind: asIs, srclang: asIs, label: asIs },
  video: { ...player, poster: imageAddress, width: size, height: size },
};

const PLAIN = setOf(
  'abbr address article aside b bdi bdo br caption cite dd dfn div dl dt em figcaption figure footer ' +
    'h1 h2 h3 h4 h5 h6 header hr i kbd mark p picture rp rt ruby s samp section small span strike strong ' +
    'sub summary sup table tbody tfoot thead tr tt u ul var wbr',
);

/** Each element that may stay, with the attributes that it may keep. */
export const ALLOWED: ReadonlyMap<string, ReadonlyMap<string, AttributeFilter>> = new Map(
  [...Object.keys(WITH_ATTRIBUTES), ...PLAIN, ...MATHML_ELEMENTS].map((name) => [
    name,
    new Map(
      Object.entries({
        title: asIs,
        lang: asIs,
        dir: asIs,
        ...(WITH_ATTRIBUTES[name] ?? (MATHML_ELEMENTS.has(name) && mathml)),
      }),
    ),
  ]),
);

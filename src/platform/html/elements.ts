export const setOf = (names: string): ReadonlySet<string> => new Set(names.split(' '));

export const VOID_ELEMENTS = setOf('area base br col embed hr img input link meta param source track wbr');

/** Elements that start a new block, and so end an open paragraph. */
export const BLOCK_ELEMENTS = setOf(
  'address article aside blockquote center dd details div dl dt fieldset figcaption figure footer form ' +
    'h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table ul',
);

export const TABLE_PARTS = setOf('caption col colgroup tbody td tfoot th thead tr');

/** Elements whose content is not prose. */
export const HIDDEN_ELEMENTS = setOf(
  'annotation annotation-xml iframe noembed noframes script select style svg template textarea title',
);

/** The MathML elements that hold text, and nothing else. */
export const MATHML_TOKENS = setOf('mi mn mo ms mtext');

/** Presentation MathML, without the elements in which a browser would parse HTML again. */
export const MATHML_ELEMENTS: ReadonlySet<string> = new Set([
  ...MATHML_TOKENS,
  ...setOf(
    'math menclose merror mfrac mmultiscripts mover mpadded mphantom mprescripts mroot mrow mspace msqrt mstyle ' +
      'msub msubsup msup mtable mtd mtr munder munderover none',
  ),
]);

/** A test for any of these whole class names, each of which may be a pattern. */
export function classTest(names: string): (attributes: { class?: string }) => boolean {
  const pattern = new RegExp(`(?:^|\\s)(?:${names.trim().replace(/\s+/g, '|')})(?:\\s|$)`, 'i');
  return (attributes) => attributes.class !== undefined && pattern.test(attributes.class);
}

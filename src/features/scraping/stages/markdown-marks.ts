// A Markdown file or draft is read as plain text, so its marks are still in its lines.

/** Inline code, or the address of a link. */
export const CODE_OR_ADDRESS = /`[^`]{1,200}`|\]\([^\s()]{1,500}\)/g;

/** `\(inline\)`, `\[displayed\]` or `$$displayed$$`. Single dollars are far more often prices. */
export const TEX = /\\\(([^]{1,2000}?)\\\)|\\\[([^]{1,4000}?)\\\]|\$\$([^$]{1,4000})\$\$/;

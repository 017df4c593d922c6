/** Says why a page cannot be watched as it is now. */
export class Unwatchable extends Error {}

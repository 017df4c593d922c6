// These patterns stop at quotes and backslashes, so that JSON text stays valid.
const LOGIN = /(?<=:\/\/)[^\s/?#"\\]*@/g;
const QUERY = /(:\/\/[^\s?"\\]{0,8192}\?)[^\s"'\\]+/g;
/** The data that the messages of MongoDB, Mongoose and `JSON.parse` quote. */
const QUOTED_DATA = /(?<=dup key: |failed for value ).*|(?<=Unexpected token ).*(?= is not valid JSON)/g;
/** The usual names of parameters by which an address itself is the password. */
const SECRET_PARAMETER = /token|key|secret|auth|pass|sig|session|private/i;

/** Removes `user:password@` from every address in a text. */
export function withoutLogins(text: string): string {
  return text.replace(LOGIN, '');
}

/** For text that the operator sees. Removes each address's login and its query, which may hold a token. */
export function redactAddresses(text: string): string {
  return withoutLogins(text).replace(QUERY, '$1…');
}

export function redactErrorText(text: string): string {
  return redactAddresses(text).replace(QUOTED_DATA, '…');
}

export function hasSecretParameter({ searchParams }: URL): boolean {
  return [...searchParams.keys()].some((name) => SECRET_PARAMETER.test(name));
}

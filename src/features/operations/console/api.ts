const KEY = 'feedlog-operator-token';

export const session = {
  token: (): string | null => sessionStorage.getItem(KEY),
  begin: (token: string): void => sessionStorage.setItem(KEY, token),
  end: (): void => sessionStorage.removeItem(KEY),
};

/** The token is not, or is no longer, the operator's. */
export class NotOperator extends Error {
  override readonly message = "That is not the operator's token.";
}

/** Calls a route under `/admin`, and throws the cause of a refusal. */
export async function admin<Answer = void>(method: string, path: string, body?: object): Promise<Answer> {
  const response = await fetch(new URL(`../admin/${path}`, import.meta.url), {
    method,
    headers: { authorization: `Bearer ${session.token()}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error('The server cannot be reached.');
  });
  const answer: unknown = await response.json().catch(() => undefined);
  if (response.ok) return answer as Answer;
  if (response.status === 401 || response.status === 403) throw new NotOperator();
  throw new Error((answer as { detail?: string } | undefined)?.detail ?? `The server answered ${response.status}.`);
}

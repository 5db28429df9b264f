// A call that failed, in words for the person at the page.

export const [NO_ANSWER, NO_KEY, FORBIDDEN, TOO_MUCH] = [0, 401, 403, 429];

/** Plain words for the statuses whose own message is for programmers. @type {Record<number, string | undefined>} */
const PLAIN = {
  [FORBIDDEN]: "This key may not do that.",
  404: "There is no such place any more.",
  502: "Cannot reach the server.",
  503: "The server is not ready.",
};

export class Failure extends Error {
  /** @param {number} status @param {string} message @param {string} field the parameter that is at fault, if one is */
  constructor(status, message, field = "") {
    super(PLAIN[status] ?? message);
    this.status = status;
    this.field = field;
  }

  /** Whether the same call may work a little later. A search that is past the work limit never will. */
  get passing() {
    if (this.status === TOO_MUCH) return !this.message.includes("examined too many");
    return this.status === NO_ANSWER || this.status > 500;
  }
}

/** Returns an error that is a Failure, and throws any other again. @param {unknown} error */
export function failureOf(error) {
  if (error instanceof Failure) return error;
  throw error;
}

/** Returns a handler that puts a value in the place of a call that the key may not make. @template T @param {T} value */
export const ifForbidden = (value) => (/** @type {unknown} */ error) => {
  if (failureOf(error).status !== FORBIDDEN) throw error;
  return value;
};

/**
 * Returns a handler that puts a value in the place of a call that the server refuses, which is then no fault of the page.
 * @template T @param {T} value
 */
export const ifRefused = (value) => (/** @type {unknown} */ error) => {
  if (failureOf(error).passing) throw error;
  return value;
};

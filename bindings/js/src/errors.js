export class CrosswarpError extends Error {
  /**
   * @param {import("./api.js").ErrorCode} code
   * @param {string} message
   * @param {unknown} [cause]
   */
  constructor(code, message, cause) {
    super(cause instanceof Error ? `${message}: ${cause.message}` : message, { cause });
    this.name = "CrosswarpError";
    this.code = code;
  }
}

/**
 * @param {unknown} condition
 * @param {string} message
 * @returns {asserts condition}
 */
export function demand(condition, message) {
  if (!condition) throw new CrosswarpError("invalid-argument", message);
}

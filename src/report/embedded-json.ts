/** JSON that cannot end the script element that holds it. */
export const embeddedJson = (value: unknown): string => JSON.stringify(value).replaceAll('<', '\\u003c');

export const embeddedBytes = (value: unknown): number => Buffer.byteLength(embeddedJson(value));

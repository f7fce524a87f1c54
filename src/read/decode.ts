import { isAscii } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import { Peekable, type Bytes } from './bytes.js';

export type TextEncoding = 'utf8' | 'utf16le' | 'utf16be';

const MICRO_SIGN = Buffer.from('µ');
const MAX_MICRO_SIGNS = 100;
const ENCODING_HEAD_BYTES = 512;
/** Larger strings bypass the young generation, and each line sliced from one keeps all of it alive. */
const TEXT_CHUNK_BYTES = 64 * 1024;

export function encodingOf(head: Buffer): TextEncoding {
  if (head[0] === 0xff && head[1] === 0xfe) return 'utf16le';
  if (head[0] === 0xfe && head[1] === 0xff) return 'utf16be';
  // Without a mark, UTF-16 shows in the zero half of every ASCII character.
  const units = Math.min(head.length, ENCODING_HEAD_BYTES) >> 1;
  let [lowFirst, highFirst] = [0, 0];
  for (let at = 0; at < units * 2; at += 2) {
    if (head[at] !== 0 && head[at + 1] === 0) lowFirst++;
    if (head[at] === 0 && head[at + 1] !== 0) highFirst++;
  }
  return lowFirst > units * 0.7 ? 'utf16le' : highFirst > units * 0.7 ? 'utf16be' : 'utf8';
}

export function decodeHead(head: Buffer): string {
  return decoderFor(encodingOf(head))(head).replace(/^\uFEFF/, '');
}

/** Invalid bytes become U+FFFD, and a leading byte-order mark is dropped. */
export async function* decodeText(source: Bytes): AsyncIterable<string> {
  const bytes = new Peekable(source);
  const decode = decoderFor(encodingOf(await bytes.peek(ENCODING_HEAD_BYTES)));
  let started = false;
  for await (const chunk of bytes) {
    for (let at = 0; at < chunk.length; at += TEXT_CHUNK_BYTES) {
      const text = decode(chunk.subarray(at, at + TEXT_CHUNK_BYTES));
      if (text === '') continue;
      yield started ? text : text.replace(/^\uFEFF/, '');
      started = true;
    }
  }
}

/** Go prints `µs`, and that one letter would send a whole chunk through the general decoder, at a tenth of the speed. */
function decodeNearlyAscii(chunk: Buffer): string | undefined {
  const pieces: string[] = [];
  for (let from = 0; ;) {
    const at = chunk.indexOf(MICRO_SIGN[0]!, from);
    const piece = chunk.subarray(from, at < 0 ? chunk.length : at);
    if (!isAscii(piece) || (at >= 0 && chunk[at + 1] !== MICRO_SIGN[1]) || pieces.length > MAX_MICRO_SIGNS)
      return undefined;
    pieces.push(piece.toString('latin1'));
    if (at < 0) return pieces.join('µ');
    from = at + MICRO_SIGN.length;
  }
}

/** The function that it returns holds back a character that is split between chunks. */
function decoderFor(encoding: TextEncoding): (chunk: Buffer) => string {
  if (encoding === 'utf8') {
    const decoder = new StringDecoder('utf8');
    let betweenCharacters = true;
    return (chunk) => {
      const text = betweenCharacters ? decodeNearlyAscii(chunk) : undefined;
      if (text !== undefined) return text;
      betweenCharacters = chunk[chunk.length - 1]! < 0x80;
      return decoder.write(chunk);
    };
  }
  const decoder = new TextDecoder(encoding === 'utf16le' ? 'utf-16le' : 'utf-16be');
  return (chunk) => decoder.decode(chunk, { stream: true });
}

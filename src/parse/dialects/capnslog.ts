import { parseIsoStamp } from '../../model/stamp.js';
import type { Entry } from '../entry.js';

const HEADER = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d+ [CEWNIDT] \| (?:([\w/.-]+): )?/;

/** etcd's plain-text logger: `2019-01-02 15:04:05.000000 W | etcdserver: message` */
export function readCapnslog(text: string): Entry | undefined {
  const match = HEADER.exec(text);
  const stamp = match && parseIsoStamp(text);
  if (!stamp) return undefined;
  return { family: 'etcd', stamp, message: text.slice(match[0].length), caller: match[1] ?? '', fields: undefined };
}

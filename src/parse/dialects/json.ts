import { parseIsoStamp } from '../../model/stamp.js';
import { DamagedLine, parseJsonRecord, textField, type Entry } from '../entry.js';
import { matchEtcdShape } from './etcd-shapes.js';
import { zapFamily, zapStamp } from './zap-family.js';

/** One JSON object: etcd's zap logger, Kubernetes' `--logging-format=json`, or an audit event. */
export function readJson(text: string): Entry | undefined {
  if (text[0] !== '{') return undefined;
  const fields = matchEtcdShape(text) ?? parseJsonRecord(text);
  if (!fields) return undefined;

  const message = fields.msg;
  if (typeof message !== 'string') {
    const stamp = 'auditID' in fields ? parseIsoStamp(textField(fields, 'stageTimestamp') ?? '') : undefined;
    return stamp && { family: 'audit', stamp, message: '', caller: '', fields };
  }
  const caller = typeof fields.caller === 'string' ? fields.caller : '';
  const isKubernetes = fields.level === undefined && typeof fields.ts === 'number';
  const family = isKubernetes ? 'kubernetes' : zapFamily(caller, fields.logger);
  const stamp = zapStamp(fields.ts ?? fields.time ?? fields.timestamp);
  if (!stamp && family !== 'foreign') throw new DamagedLine('the record has no readable "ts"');
  return stamp && { family, stamp, message, caller, fields };
}

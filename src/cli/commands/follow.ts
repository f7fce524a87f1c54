import { follow } from '../../live/modes.js';
import { UsageError } from '../../model/problem.js';
import type { Command } from '../flags.js';
import { LIVE_FLAGS, STATE_FLAG, conclude, liveOptions } from '../live-flags.js';
import { INPUT_FLAGS } from '../shared-flags.js';
import { stopSignal } from '../signals.js';

export const command: Command = {
  usage: 'follow <path>... --state DIR [options]',
  about:
    'Reads logs from their start and then as they grow, and exports spans and metrics until it is stopped.\n' +
    'A path is a file, folder or glob. Quote a glob, so that it also finds files that appear later.',
  flags: { ...STATE_FLAG, ...INPUT_FLAGS, ...LIVE_FLAGS },
  examples: [
    'retrospan follow kube-apiserver.log etcd.log --state state --endpoint http://localhost:4318',
    "retrospan follow '/var/log/pods/kube-system_{etcd,kube-apiserver}-*/*/*.log' --state /var/lib/retrospan",
  ],

  async run(args) {
    if (args.positionals.length === 0) throw new UsageError('follow needs a file, folder or glob; see --help');
    return conclude(await follow(args.positionals, liveOptions(args), process.env, stopSignal()));
  },
};

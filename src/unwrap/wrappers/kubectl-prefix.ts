import type { Wrapper } from '../wrapper.js';

const KUBECTL = /^\[pod\/(?<pod>[\w.-]{1,253})\/(?<container>[\w.-]{1,63})\](?: |$)/;
const KAIL = /^(?<namespace>[a-z0-9-]{1,63})\/(?<pod>[a-z0-9.-]{1,253})\[(?<container>[a-z][a-z0-9-]{0,62})\]: /;

/** `kubectl logs --prefix`: `[pod/POD/CONTAINER] text`. kail: `NAMESPACE/POD[CONTAINER]: text`. */
export const kubectlPrefix: Wrapper = {
  firstCharacter: /[[a-z]/,
  peel(line) {
    const match = (line.text[0] === '[' ? KUBECTL : KAIL).exec(line.text);
    return match ? line.strip(match[0].length, undefined, match.groups) : undefined;
  },
};

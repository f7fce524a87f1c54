import { Description, labelsOfPath } from '../records/fields.js';
import { readPairs } from '../quoted.js';
import type { Wrapper } from '../wrapper.js';
import type { Labels } from '../writer.js';

const DUMP = /^==== (START|END) logs for container (\S{1,63}) of pod ([^\s/]{1,63})\/(\S{1,253}) ====\s*$/;
const ARROWS = /^==> (.{1,1024}) <==\s*$/;
const CONTAINER_SECTION = /^(\S+) \["?([0-9a-f]+)"?\]$/;
const COMMON_LABELS = /^Common labels: \{/;

/** A line that names the writer of those below it: cluster-info dump, minikube logs, tail, Grafana and logcli. */
export const banner: Wrapper = {
  firstCharacter: /[=C]/,
  peel(line) {
    const labels = labelsOf(line.text);
    if (!labels) return undefined;
    const whole = line.writer.sectionOf ?? line.writer;
    const section = whole.with(labels, line.number);
    if (section !== whole) section.sectionOf = whole;
    whole.sections[line.depth] = section;
    return 'taken';
  },
};

function labelsOf(text: string): Labels | undefined {
  const [, edge, container, namespace, pod] = DUMP.exec(text) ?? [];
  if (edge) return edge === 'START' ? { container, namespace, pod } : {};
  if (COMMON_LABELS.test(text)) {
    const labels = text.slice(text.indexOf('{'));
    return new Description(labels.startsWith('{"') ? { labels } : readPairs(labels, 1).pairs).labels;
  }
  const title = ARROWS.exec(text)?.[1];
  if (title === undefined) return undefined;
  const [, name, id] = CONTAINER_SECTION.exec(title) ?? [];
  return name ? { container: name, tag: id } : labelsOfPath(title);
}

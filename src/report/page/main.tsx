import { render, type JSX } from 'preact';
import type { PageData } from '../data.js';
import { ClusterPage } from './cluster-page.js';
import { ComparisonPage } from './comparison-page.js';
import { FleetPage } from './fleet-page.js';
import { useView } from './view.js';

function Page({ data }: { data: PageData }): JSX.Element {
  const view = useView();
  if ('comparison' in data) return <ComparisonPage comparison={data.comparison} redacted={data.redacted} />;
  const { report, redacted } = data;
  const cluster = report.clusters[report.clusters.length === 1 ? 0 : Number(view.cluster)];
  if (!cluster) return <FleetPage report={report} redacted={redacted} />;
  return <ClusterPage key={view.cluster} report={report} cluster={cluster} redacted={redacted} />;
}

const data = JSON.parse(document.getElementById('data')!.textContent) as PageData;
render(<Page data={data} />, document.getElementById('page')!);

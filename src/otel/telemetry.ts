import type { Finding } from '../model/finding.js';
import type { Encoder } from './encoder.js';
import { measure } from './instruments.js';
import type { Presentation } from './presentation.js';
import { Metrics } from './series.js';
import { SpanDescriber } from './spans.js';

/** The findings of one cluster as spans and metrics, through every encoder. */
export class Telemetry {
  readonly metrics: Metrics;
  private readonly describers: SpanDescriber[];

  constructor(
    private readonly encoders: readonly Encoder[],
    presentation: Presentation,
  ) {
    this.describers = encoders.map(({ spans }) => new SpanDescriber(spans, presentation));
    this.metrics = new Metrics(presentation, (series, atUs) => {
      for (const encoder of encoders) encoder.point(series, atUs);
    });
  }

  add(finding: Finding): void {
    for (const describer of this.describers) describer.describe(finding);
    measure(finding, this.metrics);
  }

  /** Hands on every span and metric point. */
  flush(): void {
    this.metrics.flush();
    for (const encoder of this.encoders) encoder.flush();
  }
}

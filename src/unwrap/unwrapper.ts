import type { LineSink, Origin } from '../model/line.js';

export class Unwrapper {
  linesRead = 0;
  private rest = '';

  constructor(
    private readonly fileOrigin: Origin,
    private readonly sink: LineSink,
    private readonly firstLineNumber = 1,
  ) {}

  get heldFromLine(): number | undefined {
    return this.rest ? this.firstLineNumber + this.linesRead : undefined;
  }

  push(chunk: string): void {
    const lines = (this.rest + chunk).split('\n');
    this.rest = lines.pop()!;
    for (const text of lines) {
      this.sink.line({
        text,
        number: this.firstLineNumber + this.linesRead++,
        origin: this.fileOrigin,
        wrapperStamp: undefined,
      });
    }
  }

  end(): void {
    if (this.rest) this.push('\n');
  }
}

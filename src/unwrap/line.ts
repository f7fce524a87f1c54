import type { Stamp } from '../model/stamp.js';
import type { Labels, Writer } from './writer.js';

/** A line on its way through the wrappers. Each one shortens its text and adds what it knows. */
export class Line {
  /** The last wrapper taken off was a time. */
  afterTime = false;
  /** This is only the first piece of a very long line. */
  continues = false;

  constructor(
    public text: string,
    readonly number: number,
    public writer: Writer,
    public stamp: Stamp | undefined = undefined,
    /** How many wrappers have come off. */
    public depth = 0,
  ) {}

  /** Takes off one wrapper, which is `length` characters long. */
  strip(length: number, stamp?: Stamp, labels?: Labels): 'peeled' {
    this.text = this.text.slice(length);
    this.depth++;
    this.afterTime = stamp !== undefined && labels === undefined;
    this.stamp = betterStamp(this.stamp, stamp);
    if (labels) this.writer = this.writer.with(labels, this.number);
    return 'peeled';
  }

  /** What a wrapper on this line holds. */
  inner(text: string, number = this.number): Line {
    return new Line(text, number, this.writer, this.stamp, this.depth + 1);
  }
}

const worth = (stamp: Stamp): number => (stamp.offsetUs === undefined ? 0 : 2) + (stamp.hasYear ? 1 : 0);

/** Of two that tell as much, the inner one was taken closer to the program. */
export function betterStamp(outer: Stamp | undefined, inner: Stamp | undefined): Stamp | undefined {
  return outer && (!inner || worth(outer) > worth(inner)) ? outer : inner;
}

import { MAX_RECORD_CHARS, RECORD_TOO_LONG } from './limits.js';
import type { Line } from './line.js';
import { hasMarker } from './payload.js';
import type { Holder, Peeling } from './wrapper.js';

/** Joins the parts into which a container runtime splits the long lines of one stream. */
export class Partials implements Holder {
  /** A line of this stream has been seen to end in a line break. */
  sawLineBreak = false;
  private first: Line | undefined;
  private parts: string[] = [];
  private heldChars = 0;
  private lastUs = NaN;
  /** Steps back in time, less steps forward. Above zero, the file runs newest first. */
  private backwardSteps = 0;
  private heldBackwards = false;

  private constructor(
    readonly depth: number,
    private readonly peeler: Peeling,
  ) {}

  static of(line: Line, stream: string, peeler: Peeling): Partials {
    let partials = line.writer.partials.get(stream);
    if (!partials) line.writer.partials.set(stream, (partials = new Partials(line.depth, peeler)));
    return partials;
  }

  get heldFromLine(): number | undefined {
    return this.first?.number;
  }

  /** False when the line is whole, and stays with the caller. */
  take(line: Line, isPartial: boolean): boolean {
    const atUs = line.stamp?.wallUs ?? NaN;
    this.backwardSteps += Math.sign(this.lastUs - atUs) || 0;
    this.lastUs = atUs;
    if (this.first && this.heldBackwards && !isPartial) this.flush();
    if (!this.first) {
      this.heldBackwards = !isPartial && this.backwardSteps > 0;
      // Newest first, a line's last part comes before the others, and nothing marks it but its lack of a header.
      if (!isPartial && (!this.heldBackwards || hasMarker(line.text))) return false;
      this.first = line;
      this.peeler.holders.add(this);
    }
    this.heldChars += line.text.length;
    if (this.heldChars <= MAX_RECORD_CHARS) this.parts.push(line.text);
    if (!isPartial && !this.heldBackwards) this.flush();
    return true;
  }

  flush(): void {
    const { first, parts, heldChars } = this;
    this.first = undefined;
    this.parts = [];
    this.heldChars = 0;
    this.peeler.holders.delete(this);
    if (!first) return;
    if (heldChars > MAX_RECORD_CHARS) return this.peeler.damage(first.number, RECORD_TOO_LONG);
    first.text = (this.heldBackwards ? parts.reverse() : parts).join('');
    this.peeler.peelText(first);
  }
}

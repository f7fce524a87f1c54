/** Remembers at least the last `size` keys, and at most twice as many. */
export class RecentKeys {
  private newer = new Set<string>();
  private older = new Set<string>();

  constructor(private readonly size: number) {}

  /** False if it was there already. */
  add(key: string): boolean {
    if (this.newer.has(key) || this.older.has(key)) return false;
    if (this.newer.size >= this.size) [this.older, this.newer] = [this.newer, new Set()];
    this.newer.add(key);
    return true;
  }
}

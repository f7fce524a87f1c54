/** About how much one step reads, so that the clock, the servers and the sender get their turn. */
export const STEP_BYTES = 1024 * 1024;

/** Where a live run's lines come from: followed files, or the spool. */
export interface Intake<State> {
  /** Where a restart would begin. */
  readonly state: State;
  readonly unreadBytes: number;
  /** Gives the logs one step's worth. Resolves to whether more is waiting. `lookNow` skips any pause between looks. */
  read(lookNow: boolean): Promise<boolean>;
  /** Moves the state past whatever has left the window. */
  trim(): void;
  /** Told when a state is safely on disk. */
  committed?(state: State): Promise<void>;
  close(): Promise<void>;
}

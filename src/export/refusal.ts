import { Failure } from '../model/problem.js';

/** Sending the same request again would not help. Any other Failure from send() means that retrying stopped. */
export class Refusal extends Failure {
  constructor(
    message: string,
    /** `data`: another payload may well be accepted. `settings`: the address, credentials or server must change. */
    readonly blame: 'data' | 'settings',
  ) {
    super(message);
  }
}

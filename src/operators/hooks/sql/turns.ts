/** Runs jobs one after another. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve();

  take<Value>(job: () => Promise<Value>): Promise<Value> {
    const result = this.last.then(job);
    this.last = result.catch(() => {});
    return result;
  }
}

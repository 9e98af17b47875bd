/** Runs tasks one at a time, in the order given. A failure does not affect the tasks behind it. */
export class Queue {
  #tail: Promise<unknown> = Promise.resolve();
  #size = 0;

  get idle(): boolean {
    return this.#size === 0;
  }

  add<T>(task: () => T | Promise<T>): Promise<T> {
    this.#size++;
    const result = this.#tail.then(task);
    const finish = (): number => this.#size--;
    this.#tail = result.then(finish, finish);
    return result;
  }
}

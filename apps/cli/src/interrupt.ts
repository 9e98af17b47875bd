/** Aborts on Ctrl-C or SIGTERM. A second signal of the same kind ends the process at once. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.once(name, () =>
      controller.abort(Object.assign(new Error("Interrupted."), { code: "ERR_INTERRUPTED" })),
    );
  }
  return controller.signal;
}

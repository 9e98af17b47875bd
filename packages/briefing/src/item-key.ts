/** Names an item within its mirror. Acknowledgements are stored by it. */
export function itemKey({ kind, number }: { kind: string; number: number }): string {
  return `${kind}/${number}`;
}

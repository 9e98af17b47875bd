/** The shortest ending of each project's name that tells it from the others. */
export function shortNames(sources: readonly string[]): (source: string) => string {
  const ending = (source: string, parts: number): string => source.split("/").slice(-parts).join("/");
  return (source) => {
    const others = sources.filter((other) => other !== source);
    if (others.length === 0) return "";
    const parts = source
      .split("/")
      .findIndex((_, at) => others.every((other) => ending(other, at + 1) !== ending(source, at + 1)));
    return parts < 0 ? source : ending(source, parts + 1);
  };
}

// Matches paths as a .gitignore does. A regular expression could take exponential time on a pattern of many stars.

/** After a mismatch it goes back only to the last star, which is enough and keeps the time small. */
function fitsAll(
  pattern: ArrayLike<string>,
  subject: ArrayLike<string>,
  star: string,
  fits: (wanted: string, found: string) => boolean,
): boolean {
  let [inPattern, inSubject] = [0, 0];
  let retry: { inPattern: number; inSubject: number } | undefined;
  while (inSubject < subject.length) {
    const wanted = pattern[inPattern];
    if (wanted === star) retry = { inPattern: ++inPattern, inSubject };
    else if (wanted !== undefined && fits(wanted, subject[inSubject] ?? ""))
      [inPattern, inSubject] = [inPattern + 1, inSubject + 1];
    else if (retry) [inPattern, inSubject] = [retry.inPattern, ++retry.inSubject];
    else return false;
  }
  while (pattern[inPattern] === star) inPattern++;
  return inPattern === pattern.length;
}

function fitsName(wanted: string, name: string): boolean {
  return fitsAll(wanted, name, "*", (sign, letter) => sign === "?" || sign === letter);
}

/** A pattern with a slash before its end starts at the top, and any other at any depth. A directory takes all below it. */
export function pathTest(pattern: string): (path: string) => boolean {
  const names = pattern.split("/").filter((name) => name !== "" && name !== ".");
  const whole = [...(pattern.slice(0, -1).includes("/") ? [] : ["**"]), ...names, "**"];
  return (path) => fitsAll(whole, path.split("/"), "**", fitsName);
}

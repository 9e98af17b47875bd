// A target chooses the address of an upload. Until that is known, a text names the file under an address of ours.

const PLACEHOLDER = "https://restored.invalid/";
/** Any address that ends in the name of an attachment. */
const FILE_ADDRESS =
  /(?:https?:\/\/|(?<![\w/.:~-])\/)[^\s<>"'()[\]]{0,500}?(?<=\/)([\da-f]{12}-[\w.-]{0,100}[\w-])/g;

export function placeholderFor(name: string): string {
  return PLACEHOLDER + name;
}

/** The files that a text of ours names. */
export function placeholdersIn(text: string): string[] {
  const matches = text.includes(PLACEHOLDER) ? [...text.matchAll(FILE_ADDRESS)] : [];
  return matches.flatMap(([address, name = ""]) => (address === placeholderFor(name) ? name : []));
}

/** `change` may give undefined to leave an address. */
export function replaceFileLinks(
  text: string,
  change: (name: string, address: string) => string | undefined,
): string {
  return text.replace(FILE_ADDRESS, (address, name: string) => change(name, address) ?? address);
}

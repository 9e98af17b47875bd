export const WEB = "https://github.example";

export function timestamp(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 19)}Z`;
}

export function nodeId(prefix: string, id: number | string): string {
  return `${prefix}_kwDO${Buffer.from(String(id)).toString("base64url")}`;
}

export function parseNodeId(text: string): { prefix: string; id: number } {
  const [prefix = "", encoded = ""] = text.split("_kwDO");
  return { prefix, id: Number.parseInt(Buffer.from(encoded, "base64url").toString(), 10) };
}

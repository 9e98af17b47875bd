import type { Charts } from "../brief/types.js";

function figure(caption: string, description: string, shapes: string[]): string {
  const svg = `<svg viewBox="0 0 400 110" role="img" aria-label="${description}">${shapes.join("")}</svg>`;
  return `<figure><figcaption>${caption}</figcaption>${svg}</figure>`;
}

export function ageChart(rows: Charts["open_by_age"]): string {
  const most = Math.max(1, ...rows.map(({ count }) => count));
  const bars = rows.map(({ label, count }, at) => {
    const [y, width] = [at * 22, Math.ceil((count / most) * 250)];
    return (
      `<text x="0" y="${y + 15}">${label}</text>` +
      `<rect class="opened" x="100" y="${y + 4}" width="${width}" height="14" rx="2"/>` +
      `<text x="${106 + width}" y="${y + 15}">${count}</text>`
    );
  });
  return figure("Open items by age", rows.map(({ label, count }) => `${label}: ${count}`).join(", "), bars);
}

export function activityChart(days: Charts["activity"]): string {
  const most = Math.max(1, ...days.flatMap(({ opened, closed }) => [opened, closed]));
  const step = 364 / days.length;
  const bars = days.flatMap((day, at) =>
    (["opened", "closed"] as const).map((what, side) => {
      const height = Math.ceil((day[what] / most) * 84);
      const place = `x="${36 + at * step + side * 11}" y="${92 - height}" width="10" height="${height}"`;
      return `<rect class="${what}" ${place} rx="1"><title>${day.day}: ${day[what]} ${what}</title></rect>`;
    }),
  );
  const axes = [
    `<path d="M34 92.5H400" stroke="var(--line)"/>`,
    `<text x="30" y="16" text-anchor="end">${most}</text><text x="30" y="93" text-anchor="end">0</text>`,
    `<text x="36" y="107">${days[0]?.day ?? ""}</text>`,
    `<text x="400" y="107" text-anchor="end">${days.at(-1)?.day ?? ""}</text>`,
  ];
  const total = (what: "opened" | "closed"): string =>
    `${days.reduce((sum, day) => sum + day[what], 0)} ${what}`;
  const legend = `<span class="opened">${total("opened")}</span>, <span class="closed">${total("closed")}</span>`;
  return figure(`Last ${days.length} days: ${legend}`, `${total("opened")}, ${total("closed")}`, [
    ...axes,
    ...bars,
  ]);
}

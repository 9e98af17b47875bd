import { expect, it } from "vitest";
import { linksIn } from "../src/index.js";

const A = "https://forge.example/a.png";

it.each([
  [`![shot](${A})`, [A]],
  [`[log](${A} "Title")![b](/uploads/1/b_(2).png){width=9}`, [A, "/uploads/1/b_(2).png"]],
  [`<img width="9" src="${A}"><img src='${A}'>`, [A, A]],
  [`See:${A}. Or (${A}), **${A}**\r\n<${A}>`, [A, A, A, A]],
  [`|${A}|${A}|\n\n[ref]: ${A}?jwt=secret#top`, [A, A, A]],
  [`<img src="attachments/1"> ![](attachments/2) in attachments/3`, ["attachments/1", "attachments/2"]],
  [`Write \`${A}\` or and/or`, []],
  [`\`\`\`md\r\n${A}\r\n\`\`\`\r\n/after`, ["/after"]],
  [`- \`\`\`\n  ${A}\n  \`\`\`\n/between\n~~~~\n~~~\n${A}\n~~~~`, ["/between"]],
  [`\`\`\`\nA trace whose fence was never closed\n![shot](${A})`, [A]],
])("finds the links in %j", (text, links) => {
  expect(linksIn(text)).toEqual(links);
});

it.each(["`", "`a", "> ", "(", "```\n", "http://"])("gets through megabytes of %j", (piece) => {
  expect(linksIn(`${piece.repeat(400_000)}\n\n${A}`).at(-1)).toBe(A);
});

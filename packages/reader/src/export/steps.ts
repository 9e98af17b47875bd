// Whole numbers in few characters, for a site's files of words. The browser's search is bundled with this same code.
// Each character holds five bits, the lowest first, and tells whether the number goes on. None needs an escape in JSON.

const [LAST, MORE, BASE] = [48, 94, 32];
const decoder = new TextDecoder();

export function encodeSteps(steps: Uint32Array): string {
  const codes = new Uint8Array(steps.length * 7);
  let length = 0;
  for (let at = 0; at < steps.length; at++) {
    let rest = steps[at] ?? 0;
    for (; rest >= BASE; rest >>>= 5) codes[length++] = MORE + (rest % BASE);
    codes[length++] = LAST + rest;
  }
  return decoder.decode(codes.subarray(0, length));
}

export function decodeSteps(text: string): number[] {
  const steps: number[] = [];
  for (let [at, step, scale] = [0, 0, 1]; at < text.length; at++) {
    const code = text.charCodeAt(at);
    step += (code - (code < MORE ? LAST : MORE)) * scale;
    scale *= BASE;
    if (code >= MORE) continue;
    steps.push(step);
    [step, scale] = [0, 1];
  }
  return steps;
}

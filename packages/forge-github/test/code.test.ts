import { code, releaseFiles } from "@x/forge-suite";
import { describe } from "vitest";
import { adapter } from "./adapter.js";

describe("code", () => code(adapter));
describe("release files", () => releaseFiles(adapter));

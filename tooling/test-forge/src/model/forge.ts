import { randomBytes } from "node:crypto";
import type { Hosted } from "../git/hosting.js";
import { ForgeServer } from "../http/server.js";
import type { Effect } from "./effects.js";
import { people } from "./people.js";

export interface ProjectOptions {
  private?: boolean;
  /** Who may read it when private. Default: the two sample maintainers. */
  members?: string[];
  archived?: boolean;
  fork?: boolean;
}

/** What a forge needs to know of a project to find it. */
interface Named extends Hosted {
  readonly id: number;
  readonly formerPaths: string[];
}

/** Ids come in blocks, so that one allocation can number all the parts of a thing. */
const ID_BLOCK = 200;

/** The accounts and projects of one server. */
export abstract class Forge<P extends Named = Named> extends ForgeServer {
  abstract readonly provider: "github" | "gitlab" | "forgejo";
  abstract readonly apiUrl: string;
  readonly login: string = people.maintainer;
  readonly projects: P[] = [];
  /** What writes through the API have set off. */
  readonly effects: Effect[] = [];
  /** The teams that `login` is in, such as `acme/core`. On GitLab they are groups. */
  readonly teams: string[] = [];
  readonly #logins = new Map<string, string>();
  readonly #deletedAccounts = new Set<string>();
  #lastId = 1_000_000;
  /** Belongs to `login`. */
  readonly token: string = this.addToken(this.login);

  protected abstract newProject(path: string, options: ProjectOptions): P;

  addProject(path = "acme/widgets", options: ProjectOptions = {}): P {
    if (this.projects.some((project) => sameName(project.path, path))) {
      throw new Error(`The project ${path} exists already.`);
    }
    const project = this.newProject(path, options);
    this.projects.push(project);
    return project;
  }

  /** By id or path. A current name wins over another project's former one. */
  findProject(key: string | number): P | undefined {
    if (typeof key === "number") return this.projects.find(({ id }) => id === key);
    return (
      this.projects.find(({ path }) => sameName(path, key)) ??
      this.projects.findLast(({ formerPaths }) => formerPaths.some((path) => sameName(path, key)))
    );
  }

  addToken(login: string = this.login): string {
    const token = `test-token-${randomBytes(12).toString("hex")}`;
    this.#logins.set(token, login);
    return token;
  }

  revokeToken(token: string): void {
    this.#logins.delete(token);
  }

  loginOf(token: string): string | undefined {
    return this.#logins.get(token);
  }

  /** What the account wrote stays, by a ghost or by nobody. No `updated_at` moves. */
  deleteAccount(login: string): void {
    this.#deletedAccounts.add(login);
  }

  isDeleted(login: string): boolean {
    return this.#deletedAccounts.has(login);
  }

  /** Gives a function that makes the server give out the ids from here on a second time. */
  dumpIds(): () => void {
    const lastId = this.#lastId;
    return () => void (this.#lastId = lastId);
  }

  nextId(): number {
    return (this.#lastId += ID_BLOCK);
  }
}

export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

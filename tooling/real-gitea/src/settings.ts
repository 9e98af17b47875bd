import { userInfo } from "node:os";
import { join } from "node:path";

/** The sections of `app.ini`, by name. The one named "" holds the keys at the top. */
export type Settings = Record<string, Record<string, string | number | boolean>>;

/** A server that keeps everything in `dir`, and neither listens nor connects beyond loopback. */
export function loopbackSettings(dir: string, origin: string): Settings {
  const { protocol, hostname, port } = new URL(origin);
  const { username, uid } = userInfo();
  const tls = { PROTOCOL: "https", CERT_FILE: join(dir, "cert.pem"), KEY_FILE: join(dir, "key.pem") };
  return {
    "": { WORK_PATH: dir, RUN_USER: username, I_AM_BEING_UNSAFE_RUNNING_AS_ROOT: uid === 0 },
    server: {
      HTTP_ADDR: hostname,
      HTTP_PORT: port,
      ROOT_URL: `${origin}/`,
      LOCAL_ROOT_URL: `${origin}/`,
      DISABLE_SSH: true,
      OFFLINE_MODE: true,
      LFS_START_SERVER: true,
      ...(protocol === "https:" && tls),
    },
    database: { DB_TYPE: "sqlite3", PATH: join(dir, "database/gitea.db"), SQLITE_JOURNAL_MODE: "WAL" },
    // The default hash takes seconds for each password under emulation.
    security: { INSTALL_LOCK: true, PASSWORD_HASH_ALGO: "pbkdf2_v1" },
    log: { LEVEL: "Warn" },
    cron: { ENABLED: false },
    "cron.update_checker": { ENABLED: false },
    actions: { ENABLED: false },
    picture: { DISABLE_GRAVATAR: true },
    indexer: { ISSUE_INDEXER_TYPE: "db" },
    migrations: { ALLOW_LOCALNETWORKS: true, ALLOWED_DOMAINS: hostname },
  };
}

/** Later settings replace earlier ones, key by key. */
export function iniText(...layers: Settings[]): string {
  const names = new Set(layers.flatMap((layer) => Object.keys(layer)));
  const sections = [...names].map((name) => {
    const values = new Map(layers.flatMap((layer) => Object.entries(layer[name] ?? {})));
    const lines = [...values].map(([key, value]) => `${key} = ${value}\n`);
    return (name && `[${name}]\n`) + lines.join("");
  });
  return sections.join("\n");
}

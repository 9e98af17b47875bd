/**
 * The tables and functions. The functions know nothing of which state may follow which: they write a row only
 * if it is as the caller expects, and otherwise show it. The server keeps their plans, even behind a
 * pooler that allows no named statements.
 */
import { FORGOTTEN, fromMs, ROW, ROW_VERSION } from "./row.js";

export const VERSION = 1;

export interface Names {
  /** The schema's name. The others are quoted for SQL. */
  name: string;
  schema: string;
  requests: string;
  version: string;
  write: string;
  writeMany: string;
  replace: string;
}

export function namesIn(name: string): Names {
  const schema = `"${name}"`;
  const named = (object: string): string => `${schema}.ledger_${object}`;
  return {
    name,
    schema,
    requests: named("requests"),
    version: named("version"),
    write: named("write"),
    writeMany: named("write_many"),
    replace: named("replace"),
  };
}

/** Makes the transaction's commit wait for the disk and any synchronous standby. It never lowers the setting. */
export const RAISE_DURABILITY = `set_config('synchronous_commit', 'on', true)`;
export const IS_NOT_DURABLE = `current_setting('synchronous_commit') not in ('on', 'remote_apply')`;

/**
 * A plan that is made while the table is empty must still use the index when it is large. The short lock
 * timeout keeps a row that another transaction holds from stalling the other requests of a batch.
 */
const FUNCTION_SETTINGS = `language plpgsql
set plan_cache_mode = force_generic_plan set enable_seqscan = off set lock_timeout = '100ms'`;

const BE_DURABLE = `if ${IS_NOT_DURABLE} then
    perform ${RAISE_DURABILITY};
  end if;`;

/** The entries of the two write functions. One entry has a function of its own, since arrays double its cost. */
const ONE = "the_id, new_state, the_token, the_fingerprint, detail";
const MANY = "e.* from unnest(ids, states, tokens, fingerprints, details) e (id, state)";

function startSql({ requests }: Names, entries: string): string {
  return `insert into ${requests} (created_at, updated_at, lease_until, id, state, token, fingerprint, note)
    select statement_timestamp(), statement_timestamp(), statement_timestamp() + lease_ms * interval '1 millisecond',
      ${entries}
    on conflict (id) do nothing`;
}

/** If a failover has lost the start, the outcome is inserted, so that the request does not run again. */
function endSql({ requests }: Names, entries: string): string {
  return `insert into ${requests} as r (created_at, updated_at, id, state, token, fingerprint, outcome)
    select statement_timestamp(), statement_timestamp(),
      ${entries}
    on conflict (id) do update
    set state = excluded.state, outcome = excluded.outcome, updated_at = excluded.updated_at, lease_until = null, note = null
    where r.token = excluded.token and r.state = 'RUNNING'`;
}

function rowOf({ requests }: Names, id: string): string {
  return `coalesce((select ${ROW} from ${requests} r where r.id = ${id}), '')`;
}

/** Creates everything but the schema itself. */
function objectsSql(names: Names): string {
  return `create table ${names.version} (version integer not null);
insert into ${names.version} values (${VERSION});

create table ${names.requests} (
  created_at timestamptz not null,
  updated_at timestamptz not null,
  lease_until timestamptz,
  id text collate "C" primary key,
  state text collate "C" not null,
  token text not null,
  fingerprint text not null,
  outcome text,
  note text
);
create index ledger_requests_by_state on ${names.requests} (state, created_at);

-- RUNNING starts a new request, another state ends the attempt with that token, and null only reads.
-- Gives null if it wrote. Otherwise it gives the present row, or the empty text if there is none.
create function ${names.write}(
  lease_ms integer, the_id text, new_state text, the_token text, the_fingerprint text, detail text
) returns text ${FUNCTION_SETTINGS}
as $$
begin
  ${BE_DURABLE}
  if new_state = 'RUNNING' then
    ${startSql(names, ONE)};
  elsif new_state is not null then
    ${endSql(names, ONE)};
  end if;
  -- Raising the durability sets FOUND too, so that alone does not show a write.
  if new_state is not null and found then
    return null;
  end if;
  return ${rowOf(names, "the_id")};
end
$$;

-- The same for many ids. Gives the position and the present row of each for which nothing was written.
create function ${names.writeMany}(
  lease_ms integer, ids text[], states text[], tokens text[], fingerprints text[], details text[]
) returns setof text ${FUNCTION_SETTINGS}
as $$
declare
  started text[];
  ended text[];
begin
  ${BE_DURABLE}
  -- Every batch makes its starts first, and has its ids in order, so that two batches cannot deadlock.
  if 'RUNNING' = any(states) then
    with written as (${startSql(names, `${MANY} where e.state = 'RUNNING'`)} returning token)
    select array_agg(token) into started from written;
  end if;
  if 'RUNNING' <> any(states) then
    with written as (${endSql(names, `${MANY} where e.state <> 'RUNNING'`)} returning token)
    select array_agg(token) into ended from written;
  end if;
  if cardinality(started || ended) = cardinality(ids) then
    return;
  end if;
  return query
    select e.n || ' ' || ${rowOf(names, "e.id")}
    from unnest(ids, tokens) with ordinality e (id, token, n)
    where e.token is null or e.token not in (select unnest(started || ended));
end
$$;

-- Replaces a row, or deletes it if the new state is null. Gives null if the row has changed since it was read.
create function ${names.replace}(
  the_id text, old_version text, new_state text, new_token text, new_fingerprint text, new_outcome text,
  new_note text, new_lease_until bigint
) returns text ${FUNCTION_SETTINGS}
as $$
declare
  written text;
begin
  ${BE_DURABLE}
  if new_state is null then
    delete from ${names.requests} r where r.id = the_id and ${ROW_VERSION} = old_version
    returning r.id into written;
  else
    update ${names.requests} r
    set state = new_state, token = new_token, fingerprint = new_fingerprint, outcome = new_outcome, note = new_note,
      lease_until = ${fromMs("new_lease_until")},
      created_at = case when r.state = '${FORGOTTEN}' then statement_timestamp() else r.created_at end,
      updated_at = case when r.state = new_state then r.updated_at else statement_timestamp() end
    where r.id = the_id and ${ROW_VERSION} = old_version
    returning ${ROW} into written;
  end if;
  return written;
end
$$;
`;
}

export function findLedgerSql({ name }: Names): string {
  return `select from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where n.nspname = '${name}' and c.relname = 'ledger_version'`;
}

/** Creates what is missing. Even with IF NOT EXISTS, creating needs a right that the role may lack, so it looks first. */
export function createSql(names: Names): string {
  return `do $install$ begin

if not exists (select from pg_namespace where nspname = '${names.name}') then
  create schema ${names.schema};
end if;
if exists (${findLedgerSql(names)}) then
  return;
end if;

${objectsSql(names)}
end $install$;
`;
}

export function schemaSql(names: Names, role: string | undefined): string {
  const objects = createSql(names);
  if (role === undefined) return objects;
  if (typeof role !== "string" || role === "") throw new TypeError("role must be a non-empty string.");
  const grantee = `"${role.replaceAll('"', '""')}"`;
  return `${objects}
grant usage on schema ${names.schema} to ${grantee};
grant select on ${names.version} to ${grantee};
grant select, insert, update, delete on ${names.requests} to ${grantee};
grant execute on function ${names.write}, ${names.writeMany}, ${names.replace} to ${grantee};
`;
}

import {
  field,
  gapAmong,
  isRecord,
  isRefused,
  itemsOf,
  readOffsetPage,
  sortKeysOf,
  textField,
  unlessContradicted,
  type Hint,
  type Kind,
  type Listing,
  type OffsetPage,
  type OffsetPosition,
  type Page,
  type PageRange,
} from "@x/mirror";
import { needsPermission, type Api } from "./api.js";
import { pipelineVersion } from "./pipelines.js";
import { collectionOf, type ProjectDetails } from "./project.js";
import { describeRow } from "./rows.js";

/** Deep offsets are slow, and refused from 50,000 on. Past this one, a listing starts anew below the last row read. */
const MAX_OFFSET = 5000;

export interface ListingOptions {
  adjective: string;
  filter: string;
  /** The run cannot go on without it. */
  isMain: boolean;
  /** How many rows the project says that it has. */
  count?: unknown;
}

interface Cursor {
  position?: OffsetPosition;
  before?: string;
}

/** Where a gateway has dropped the paging headers, a full page is not known to be the last. */
async function readRows(
  api: Api,
  path: string,
  range: PageRange,
): Promise<{ rows: unknown[]; more: boolean }> {
  const { rows, more } = await api.page(path, range);
  return { rows, more: more ?? rows.length >= range.perPage };
}

/** Sorted by creation, newest first: an order in which an edit moves nothing. */
async function readItems(
  api: Api,
  path: string,
  text: string | undefined,
): Promise<{ rows: unknown[]; next?: string }> {
  const { position, before } = JSON.parse(text ?? "{}") as Cursor;
  const query = `${path}&order_by=created_at&sort=desc${before ? `&created_before=${before}` : ""}`;
  const { result, next } = await readOffsetPage(position, async (range) => {
    const page = await readRows(api, query, range);
    return { ...page, sortKeys: sortKeysOf(page.rows, "created_at") };
  });
  if (!next) return { rows: result.rows };
  // The database has microseconds, which the JSON cuts off.
  const bound =
    next.tail && next.page * next.perPage > MAX_OFFSET && new Date(next.tail.time + 1).toISOString();
  const cursor: Cursor = bound && bound !== before ? { before: bound } : { position: next, before };
  return { rows: result.rows, next: JSON.stringify(cursor) };
}

/** One kind's list. Unless it `isMain`, a refusal is only a gap, as when a guest may not read the merge requests. */
export function itemListing(
  api: Api,
  project: ProjectDetails,
  kind: Kind,
  { adjective, filter, isMain, count }: ListingOptions,
): Listing {
  return {
    name: `${adjective} ${kind.noun}s`,
    kinds: [kind],
    async read(cursor): Promise<Page> {
      const request = readItems(api, `${collectionOf(project, kind)}?scope=all&${filter}`, cursor);
      const { rows, next } = await (isMain
        ? api.required(request)
        : needsPermission(`${kind.noun}s`, request));
      const counted = cursor === undefined && next === undefined ? unlessContradicted(rows, count) : rows;
      if (counted instanceof Error) return { items: [], gap: counted.message };
      return { ...itemsOf(rows, (row) => describeRow(kind, row)), next };
    },
  };
}

function hintOf(pipeline: unknown): Hint {
  // A merge request's own pipeline may run on a merge commit, so its ref is the surer sign.
  const [, iid] = /^refs\/merge-requests\/(\d{1,15})\//.exec(textField(pipeline, "ref") ?? "") ?? [];
  return {
    id: Number(field(pipeline, "id")),
    version: pipelineVersion(pipeline),
    ...(iid ? { number: Number(iid) } : { headSha: textField(pipeline, "sha") ?? "" }),
  };
}

/** A pipeline that starts or finishes moves no merge request's `updated_at`. */
export function changedPipelines(
  api: Api,
  project: ProjectDetails,
  since: string,
  onRefused: () => void,
): Listing {
  return {
    name: "changed pipelines",
    optional: true,
    async read(cursor): Promise<Page> {
      const position = cursor === undefined ? undefined : (JSON.parse(cursor) as OffsetPosition);
      // A pipeline never leaves this list by changing, so its pages need not overlap.
      const read = async (range: PageRange): Promise<OffsetPage & { rows: unknown[] }> => ({
        ...(await readRows(api, `${project.path}/pipelines?updated_after=${since}`, range)),
        sortKeys: [],
      });
      const { result, next } = await readOffsetPage(position, read).catch((error: unknown) => {
        if (isRefused(error)) onRefused();
        throw error;
      });
      const hints = result.rows.filter(isRecord).map(hintOf);
      return { hints, gap: gapAmong(result.rows), next: next && JSON.stringify(next) };
    },
  };
}

import {
  field,
  readOffsetPage,
  sortKeysOf,
  textField,
  type Hint,
  type Kind,
  type Listing,
  type OffsetPage,
  type OffsetPosition,
  type Page,
  type PageRange,
} from "@x/mirror";
import { unlessRefused, type Api } from "./api.js";
import { pipelineVersion } from "./pipelines.js";
import { collectionOf, type ProjectDetails } from "./project.js";
import { describeRow } from "./rows.js";

/** Deep offsets are slow, and refused from 50,000 on. Past this one, a listing starts anew below the last row read. */
const MAX_OFFSET = 5000;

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

export function itemListing(
  api: Api,
  project: ProjectDetails,
  kind: Kind,
  adjective: string,
  filter: string,
): Listing {
  return {
    name: `${adjective} ${kind.noun}s`,
    async read(cursor): Promise<Page> {
      const { rows, next } = await api.required(
        readItems(api, `${collectionOf(project, kind)}?scope=all&${filter}`, cursor),
      );
      return { items: rows.map((row) => describeRow(kind, row)), next };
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
      const page = await unlessRefused(readOffsetPage(position, read));
      if (!page) onRefused();
      return { hints: page?.result.rows.map(hintOf) ?? [], next: page?.next && JSON.stringify(page.next) };
    },
  };
}

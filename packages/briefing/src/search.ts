// An entry point of its own, because it loads SQLite.
export { search, type Hit } from "./search/search.js";

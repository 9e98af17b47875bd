export { search, type Hit, type SearchOptions } from "./search/search.js";

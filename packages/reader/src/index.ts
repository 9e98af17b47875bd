export { ReaderError, type ReaderErrorCode } from "./errors.js";
export { exportMirrors, type ExportOptions, type ExportReport } from "./export/export.js";
export { serve, type Reader, type ServeOptions } from "./serve/server.js";

export { createMcpServer, serveMcp, type McpOptions } from "./server.js";

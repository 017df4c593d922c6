// Loaded before Firecrawl's MCP server. It ends the process rather than let it connect to anything but FIRECRAWL_API_URL.
import { Socket } from 'node:net';

const api = new URL(process.env.FIRECRAWL_API_URL);
const { connect } = Socket.prototype;

Socket.prototype.connect = function (...given) {
  const [{ host, port }] = given.flat();
  if (`${host}:${port}` === api.host) return connect.apply(this, given);
  console.error(`It tried to connect to ${host}:${port}.`);
  process.exit(1);
};

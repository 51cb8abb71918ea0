// usage: node serve.mjs FOLDER [PORT]
// Serves a folder to this machine, with the two headers that let a page use threads.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".wasm": "application/wasm",
};
const [folder = ".", port = "8000"] = process.argv.slice(2);

const server = createServer(async (request, response) => {
  try {
    const { pathname } = new URL(request.url ?? "", "http://localhost");
    const path = join(
      folder,
      normalize(decodeURIComponent(pathname.replace(/\/$/, "/index.html"))),
    );
    const contents = await readFile(path);
    response.writeHead(200, {
      "Content-Type": TYPES[extname(path)] ?? "text/plain",
      "Cross-Origin-Opener-Policy": "same-origin",
      "Cross-Origin-Embedder-Policy": "require-corp",
    });
    response.end(contents);
  } catch {
    response.writeHead(404).end();
  }
});
server.listen(Number(port), "127.0.0.1", () => {
  console.log(
    `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/`,
  );
});

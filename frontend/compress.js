// The server sends a file's .gz twin to browsers that accept it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const assets = new URL("../static/dist/assets/", import.meta.url);
for (const name of readdirSync(assets).filter((name) => /\.(js|css|svg)$/.test(name))) {
  writeFileSync(new URL(`${name}.gz`, assets), gzipSync(readFileSync(new URL(name, assets))));
}

// node build.js OUTPUT.cpp: bundles src/ into dist/, and writes those files as the C++ of src/pages/files.h.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const MEDIA_TYPES = {
  "index.html": "text/html; charset=utf-8",
  "app.js": "text/javascript; charset=utf-8",
  "app.css": "text/css; charset=utf-8",
  "icon.svg": "image/svg+xml",
};
const BUNDLED_LIBRARIES = ["preact", "uplot"];

function licences() {
  const texts = BUNDLED_LIBRARIES.map((name) => `${name}: ${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`);
  return `/*!\n${texts.join("\n\n")}\n*/`;
}

function definition([name, mediaType]) {
  const bytes = readFileSync(`dist/${name}`);
  const escaped = bytes.toString("hex").replace(/../g, "\\x$&");
  const literal = escaped.replace(/.{1,112}/g, '\n      "$&"');
  return `    File{"${name}", "${mediaType}", {${literal}, ${bytes.length}}},\n`;
}

const output = process.argv[2];
if (!output) throw new Error("usage: node build.js OUTPUT.cpp");

buildSync({
  entryPoints: [
    { in: "src/main.tsx", out: "app" },
    { in: "src/style/index.css", out: "app" },
  ],
  outdir: "dist",
  bundle: true,
  minify: true,
  target: ["chrome111", "firefox115", "safari16.4"],
  banner: { js: licences() },
  logLevel: "warning",
});
for (const name of ["index.html", "icon.svg"]) copyFileSync(`src/${name}`, `dist/${name}`);

writeFileSync(
  output,
  `// Made by web/build.js.
#include "pages/files.h"

namespace allot::pages {

std::span<const File> files() {
  static constexpr File kFiles[] = {
${Object.entries(MEDIA_TYPES).map(definition).join("")}  };
  return kFiles;
}

}  // namespace allot::pages
`,
);

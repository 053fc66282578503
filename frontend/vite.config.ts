import { defineConfig } from "vite";

/** The content security policy refuses the styles of Plotly's own maps, which RoadQA never draws,
and the way that it clears a colour bar's style. */
const plotlyWithoutInlineStyles = {
  name: "plotly-without-inline-styles",
  transform: {
    filter: { id: /plotly-\w+\.min\.js$/ },
    handler: (code: string) => code.replace(/!document\.getElementById\("[0-9a-f]{64}"\)/, "false").replaceAll('.attr("style","")', '.attr("style",null)'),
  },
};

/** MapLibre waits for every font file that has a space in it, so only the Latin one keeps its own. */
const spaceInOneFontFile = {
  name: "space-in-one-font-file",
  enforce: "pre" as const,
  transform: {
    filter: { id: /inter\/wght\.css$/ },
    handler: (css: string) => css.replaceAll("U+0, U+20, U+A0, ", ""),
  },
};

export default defineConfig({
  plugins: [plotlyWithoutInlineStyles, spaceInOneFontFile],
  base: "/static/dist/",
  worker: { format: "es" },
  build: {
    outDir: "../static/dist",
    emptyOutDir: true,
    manifest: "manifest.json",
    rolldownOptions: {
      input: ["src/main.ts", "src/field/main.ts", "src/field/worker.ts"],
      checks: { eval: false },
    },
    // Plotly and MapLibre are large, and load only on the pages that use them.
    chunkSizeWarningLimit: 2000,
  },
});

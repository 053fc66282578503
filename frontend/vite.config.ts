import { defineConfig } from "vite";

export default defineConfig({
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

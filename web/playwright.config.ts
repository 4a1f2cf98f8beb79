import { execSync } from "node:child_process";
import { resolve } from "node:path";
import process from "node:process";

import { defineConfig } from "@playwright/test";

const build = process.env.LIMN_BUILD_DIR ?? resolve("../build/release");
process.env.PATH = `${build}/bin:${process.env.PATH}`;

export default defineConfig({
  outputDir: `${build}/web/results`,
  reporter: "dot",
  forbidOnly: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "bench", testDir: "bench", timeout: 0 },
  ],
  use: {
    viewport: { width: 1280, height: 720 },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});

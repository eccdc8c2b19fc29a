import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });

export default defineConfig({
  testDir: "crates/pathlab/tests/browser",
  forbidOnly: true,
  workers: 2,
  reporter: "list",
  expect: { timeout: 10_000 },
  use: {
    viewport: { width: 1280, height: 720 },
    launchOptions: { executablePath: executablePath.trim() },
  },
});

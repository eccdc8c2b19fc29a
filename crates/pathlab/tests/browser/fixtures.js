// Starts the real binary for each test, and provides the page's operations.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { test as baseTest, expect } from "@playwright/test";

export { expect };

export const BINARY = resolve(process.env.PATHLAB ?? "target/debug/pathlab");
const SOLVER_PATH = resolve(import.meta.dirname, "straight-solver.js");
export const STRAIGHT_SOLVER = `'${process.execPath}' '${SOLVER_PATH}'`;

const MAP_WIDTH = 16;
const MAP_HEIGHT = 9;
/** The same as in camera.js. */
const FIT_MARGIN_PIXELS = 10;
export const START = [1, 4];
export const GOAL = [14, 4];
export const QUERY_ARGUMENTS = ["--from", START.join(), "--to", GOAL.join()];

export const OPEN_ROWS = Array(MAP_HEIGHT).fill(".".repeat(MAP_WIDTH));
/** A wall from (8, 1) to (8, 7). */
export const WALL_ROWS = OPEN_ROWS.map((row, y) =>
  y === 0 || y === MAP_HEIGHT - 1 ? row : "........@.......",
);
/** The costs from `START` to `GOAL`: 13 straight moves, or 5 straight and 8 diagonal ones. */
export const OPEN_COST = "cost 13";
export const WALL_COST = "cost 16.314";

export function formatMap(rows) {
  return `type octile\nheight ${rows.length}\nwidth ${rows[0].length}\nmap\n${rows.join("\n")}\n`;
}

class Explorer {
  #server;

  constructor(page, testInfo) {
    this.page = page;
    this.testInfo = testInfo;
    this.panels = page.locator(".panel");
    this.cost = this.panels.first().locator(".cost");
    this.message = page.locator("#message");
    this.position = page.locator("#position-label");
    this.cellTitle = page.locator("#cell-title");
    this.cellValues = page.locator("#cell-content dd");
  }

  async writeMap(rows, name = "test.map") {
    const path = this.testInfo.outputPath(name);
    await writeFile(path, formatMap(rows));
    return path;
  }

  /** Runs `pathlab explore`, opens its page, and waits for the first results. */
  async startServer(commandArguments) {
    this.#server = spawn(BINARY, ["explore", "--no-open", "--timeout", "20s", ...commandArguments]);
    let errorOutput = "";
    this.#server.stderr.on("data", (chunk) => (errorOutput += chunk));
    for await (const line of createInterface({ input: this.#server.stdout })) {
      const url = line.match(/http:\S+/)?.[0];
      if (!url) continue;
      await this.page.goto(url);
      return this.waitForResults();
    }
    throw new Error(`pathlab explore printed no URL: ${errorOutput}`);
  }

  async openMap({ rows = OPEN_ROWS, name, algorithms = "astar,jps", options = [] } = {}) {
    const path = await this.writeMap(rows, name);
    await this.startServer([path, ...QUERY_ARGUMENTS, "--algo", algorithms, ...options]);
  }

  async stopServer() {
    if (this.#server?.kill()) await once(this.#server, "exit");
  }

  async waitForFrame() {
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
  }

  async waitForResults() {
    await this.waitForFrame();
    await expect(this.page.locator("#panels")).toHaveAttribute("aria-busy", "false");
    await this.waitForFrame();
  }

  getButton(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async selectTool(name) {
    await this.page.getByRole("radio", { name, exact: true }).check();
  }

  /** Returns the page coordinates of a cell's centre in the first panel, if the map is fitted. */
  async getCellPoint([x, y]) {
    const box = await this.page.locator("canvas").first().boundingBox();
    const scale = Math.min(
      (box.width - 2 * FIT_MARGIN_PIXELS) / MAP_WIDTH,
      (box.height - 2 * FIT_MARGIN_PIXELS) / MAP_HEIGHT,
    );
    return [
      box.x + box.width / 2 + (x + 0.5 - MAP_WIDTH / 2) * scale,
      box.y + box.height / 2 + (y + 0.5 - MAP_HEIGHT / 2) * scale,
    ];
  }

  async hoverCell(cell, steps = 1) {
    await this.page.mouse.move(...(await this.getCellPoint(cell)), { steps });
  }

  async dragCells(from, to) {
    await this.hoverCell(from);
    await this.page.mouse.down();
    await this.hoverCell(to, 4);
    await this.page.mouse.up();
  }

  async pressKeys(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Returns the number of pixels in a panel's canvas that have the colour `--${colorName}`. */
  countPixels(colorName, panelIndex = 0) {
    const canvas = this.page.locator("canvas").nth(panelIndex);
    return canvas.evaluate((element, name) => {
      element.style.color = `var(--${name})`;
      const channels = getComputedStyle(element).color.match(/\d+/g);
      const [expected] = new Uint32Array(Uint8Array.of(...channels, 255).buffer);
      const image = element.getContext("2d").getImageData(0, 0, element.width, element.height);
      return new Uint32Array(image.data.buffer).filter((pixel) => pixel === expected).length;
    }, colorName);
  }

  async expectColor(colorName, panelIndex = 0) {
    await expect.poll(() => this.countPixels(colorName, panelIndex)).toBeGreaterThan(20);
  }

  async exportFile(buttonName) {
    await this.getButton("Export").click();
    const pendingDownload = this.page.waitForEvent("download");
    await this.getButton(buttonName).click();
    const download = await pendingDownload;
    return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
  }

  /** Opens `files`, which maps names to contents, through the file chooser. */
  async chooseFiles(files) {
    const pendingChooser = this.page.waitForEvent("filechooser");
    await this.getButton("Open").click();
    const payloads = Object.entries(files).map(([name, text]) => {
      return { name, mimeType: "text/plain", buffer: Buffer.from(text) };
    });
    await (await pendingChooser).setFiles(payloads);
  }
}

export const test = baseTest.extend({
  async explorer({ page }, use, testInfo) {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.stack));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) errors.push(message.text());
    });
    const explorer = new Explorer(page, testInfo);
    await use(explorer);
    await explorer.stopServer();
    expect(errors).toEqual([]);
  },
});

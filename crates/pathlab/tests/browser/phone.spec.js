import { OPEN_COST, WALL_COST, WALL_ROWS, expect, test } from "./fixtures.js";

const SCREEN_WIDTH = 375;

test.use({ viewport: { width: SCREEN_WIDTH, height: 700 }, hasTouch: true, colorScheme: "dark" });

/** Touches the screen. Each frame lists the page coordinates of every finger. */
async function performTouch(page, frames) {
  const client = await page.context().newCDPSession(page);
  for (const [index, points] of frames.entries()) {
    const touchPoints = points.map(([x, y], id) => ({ x, y, id }));
    const type = index === 0 ? "touchStart" : "touchMove";
    await client.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await client.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

test("four panels and the details fit the width of a phone", async ({ explorer, page }) => {
  await explorer.openMap({
    name: `${"long-name-".repeat(9)}.map`,
    algorithms: "astar,jps,bae,astar-textbook",
  });
  await explorer.selectTool("Terrain");
  await explorer.getButton("Details").click();
  await explorer.waitForFrame();
  const rightEdges = await page
    .locator("button, input, select, canvas")
    .evaluateAll((elements) => elements.map((element) => element.getBoundingClientRect().right));
  expect(Math.max(...rightEdges)).toBeLessThanOrEqual(SCREEN_WIDTH);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(SCREEN_WIDTH);
});

test("one finger paints", async ({ explorer, page }) => {
  await explorer.openMap({ algorithms: "astar" });
  await expect(explorer.cost).toHaveText(OPEN_COST);
  await performTouch(page, [
    [await explorer.getCellPoint([8, 1])],
    [await explorer.getCellPoint([8, 7])],
  ]);
  await expect(explorer.cost).toHaveText(WALL_COST);
});

test("a pinch zooms, and does not paint", async ({ explorer, page }) => {
  await explorer.openMap({ rows: WALL_ROWS, algorithms: "astar" });
  const wallPixelCount = await explorer.countPixels("wall");
  const [x, y] = await explorer.getCellPoint([8, 4]);
  const frames = [30, 45, 60].map((distance) => [
    [x - distance, y],
    [x + distance, y],
  ]);
  await performTouch(page, frames);
  await expect.poll(() => explorer.countPixels("wall")).toBeGreaterThan(2 * wallPixelCount);
  await expect(explorer.getButton("Undo")).toBeDisabled();
});

import { START, STRAIGHT_SOLVER, WALL_ROWS, expect, test } from "./fixtures.js";

test("stepping shows g, h and f, the open list and the pseudocode", async ({ explorer, page }) => {
  await explorer.openMap({ algorithms: "astar-textbook" });
  const currentLines = page.locator("#pseudocode [aria-current]");
  await expect(currentLines).toContainText(["return path"]);

  await explorer.hoverCell(START);
  await explorer.pressKeys("c");
  await expect(explorer.cellValues).toHaveText(["0", "13", "13"]);
  await expect(currentLines).toContainText(["pop", "close"]);
  await explorer.getButton("Step forward").click();
  await expect(currentLines.last()).toContainText("push s");

  await page.getByLabel("Step unit").selectOption("expansion");
  await expect(page.locator("#open-count")).toHaveText("8 open");
  await expect(page.locator("#open-nodes tr").first().locator("td")).toHaveText([
    "(2, 4)",
    "1",
    "12",
    "13",
  ]);
  await explorer.getButton("Step forward").click();
  await expect(explorer.cellTitle).toHaveText("Current node (2, 4)");
  await expect(page.locator("#cell-content")).toContainText("Closed · parent (1, 4)");

  await explorer.getButton("Step backward").click();
  await explorer.hoverCell([2, 4]);
  await expect(page.locator("#cell-content")).toContainText("Open");
  await explorer.hoverCell([3, 4]);
  await expect(page.locator("#cell-content")).toContainText("Not reached");
});

test("the timeline runs to a cell and to the first difference, and plays", async ({
  explorer,
  page,
}) => {
  await explorer.openMap({ rows: WALL_ROWS });
  await explorer.selectTool("Inspect");
  await page.mouse.click(...(await explorer.getCellPoint([5, 4])));
  await explorer.getButton("Run to cell").click();
  await expect(explorer.position).toHaveText(/^5 \//);
  await expect(explorer.cellValues).toHaveText(["4", "9", "13"]);

  await explorer.getButton("First difference").click();
  await expect(explorer.position).toHaveText(/^2 \//);
  await expect(explorer.message).toContainText("astar expands (2, 4); jps expands");
  await explorer.expectColor("current");

  await page.getByLabel("Playback speed").selectOption("1000");
  await explorer.getButton("Play").click();
  await expect(explorer.position).toHaveText("Finished");
});

test("a bidirectional search shows both fronts", async ({ explorer }) => {
  await explorer.openMap({ rows: WALL_ROWS, algorithms: "bae" });
  await explorer.expectColor("forward-open");
  await explorer.expectColor("backward-open");
});

test("Polyanya shows its intervals", async ({ explorer, page }) => {
  await explorer.openMap({
    rows: WALL_ROWS,
    algorithms: "polyanya",
    options: ["--moves", "any-angle"],
  });
  // Zoomed out, the path is opaque.
  await explorer.pressKeys("-", "Home", ".", ".");
  await expect(page.locator("#cell-content")).toContainText("parent (1, 4) · interval (");
  await explorer.expectColor("path");
  await explorer.expectColor("forward-open");
});

test("a wrong answer shows its first wrong step and the optimal path", async ({
  explorer,
  page,
}) => {
  const options = ["--solver", `straight=${STRAIGHT_SOLVER}`];
  await explorer.openMap({ rows: WALL_ROWS, algorithms: "straight", options });
  await expect(page.locator(".verdict")).toHaveText("illegal step");
  await expect(explorer.cost).toContainText("optimum 16.314");
  await explorer.expectColor("optimal");
  await explorer.expectColor("wrong");

  await explorer.getButton("Zoom to error").click();
  await page.locator("canvas").hover();
  await expect(explorer.cellTitle).toHaveText(/^Cell \([78], 4\)/);
});

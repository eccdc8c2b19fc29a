import { GOAL, OPEN_COST, WALL_COST, expect, test } from "./fixtures.js";

test("the starter map shows A* and JPS", async ({ explorer, page }) => {
  await explorer.startServer([]);
  await expect(page.locator(".verdict")).toHaveText(["optimal", "optimal"]);
  await expect(page.getByLabel("Solver", { exact: true }).last()).toHaveValue("jps");
  for (const panelIndex of [0, 1]) {
    await explorer.expectColor("wall", panelIndex);
    await explorer.expectColor("path", panelIndex);
  }
});

test("a stroke is one undo step, and survives a reload", async ({ explorer, page }) => {
  await explorer.openMap();
  await expect(explorer.cost).toHaveText(OPEN_COST);
  await explorer.dragCells([8, 1], [8, 7]);
  await expect(explorer.cost).toHaveText(WALL_COST);

  await explorer.getButton("Undo").click();
  await expect(explorer.cost).toHaveText(OPEN_COST);
  expect(await explorer.countPixels("wall")).toBe(0);
  await explorer.getButton("Redo").click();
  await expect(explorer.cost).toHaveText(WALL_COST);

  await page.reload();
  await expect(explorer.cost).toHaveText(WALL_COST);
  await explorer.expectColor("wall");
});

test("a terrain rectangle changes the cost and the legend", async ({ explorer, page }) => {
  await explorer.openMap();
  await explorer.selectTool("Terrain");
  await explorer.selectTool("Rectangle");
  await page.getByLabel("Cost", { exact: true }).fill("3");
  await explorer.dragCells([6, 0], [7, 8]);
  await expect(explorer.cost).toHaveText("cost 17");
  await expect(page.locator("#max-cost")).toHaveText("3");
});

test("results follow the goal during a drag", async ({ explorer, page }) => {
  await explorer.openMap();
  await explorer.hoverCell(GOAL);
  await page.mouse.down();
  await explorer.hoverCell([10, 4], 3);
  await expect(explorer.cost).toHaveText("cost 9");
  await explorer.hoverCell([6, 4], 3);
  await page.mouse.up();
  await expect(explorer.cost).toHaveText("cost 5");
  await explorer.getButton("Undo").click();
  await expect(explorer.cost).toHaveText(OPEN_COST);
});

test("the keyboard paints a line and moves the goal", async ({ explorer }) => {
  await explorer.openMap();
  await explorer.pressKeys("1", ...Array(7).fill("ArrowRight"), ...Array(3).fill("ArrowUp"));
  await expect(explorer.cellTitle).toHaveText("Cell (8, 1)");
  await explorer.pressKeys("l", "Enter", ...Array(6).fill("ArrowDown"), "Enter");
  await expect(explorer.cost).toHaveText(WALL_COST);
  await explorer.pressKeys("Control+z");
  await expect(explorer.cost).toHaveText(OPEN_COST);
  await explorer.pressKeys("Shift+ArrowLeft", "g");
  await expect(explorer.cost).toHaveText("cost 3.414");
});

test("panel settings apply, and survive a reload", async ({ explorer, page }) => {
  await explorer.openMap({ algorithms: "astar" });
  await explorer.getButton("Solver settings").click();
  await page.getByLabel("Movement").selectOption("four");
  await page.getByLabel("weight").fill("2");
  await explorer.pressKeys("Tab", "Escape");
  await explorer.getButton("Add panel").click();
  await page.getByLabel("Solver", { exact: true }).last().selectOption("polyanya");
  await expect(page.locator(".variant")).toHaveText(["weight=2 · four", "any-angle"]);

  await page.reload();
  await expect(page.locator(".variant")).toHaveText(["weight=2 · four", "any-angle"]);
  await explorer.getButton("Remove panel").first().click();
  await expect(page.locator(".variant")).toHaveText(["any-angle"]);
});

test("a generated map replaces the open one", async ({ explorer, page }) => {
  await explorer.openMap();
  await explorer.getButton("Generate").click();
  await page.getByLabel("Generator").selectOption("maze");
  await page.getByLabel("Width").fill("41");
  await page.getByLabel("Height").fill("31");
  await explorer.pressKeys("Enter");
  await expect(page.locator("#map-size")).toHaveText("41 × 31");
  await explorer.expectColor("wall");
  await explorer.expectColor("path");
});

test("a lost server shows a message, and keeps the map", async ({ explorer }) => {
  await explorer.openMap();
  await explorer.stopServer();
  await explorer.dragCells([8, 1], [8, 7]);
  await expect(explorer.message).toContainText("connection to the server is lost");
  await expect(explorer.panels.locator(".verdict")).toHaveText(["outdated", "outdated"]);
  await explorer.expectColor("wall");
  await explorer.expectColor("path");
});

test("a failed edit is reverted to the server's map", async ({ explorer, page }) => {
  await explorer.openMap();
  await page.route("**/api/edit", (route) => route.fulfill({ status: 500, body: "edit failed" }));
  await explorer.dragCells([8, 1], [8, 7]);
  await expect(explorer.message).toHaveText("edit failed");
  await expect.poll(() => explorer.countPixels("wall")).toBe(0);
});

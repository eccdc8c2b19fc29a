import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import {
  BINARY,
  OPEN_ROWS,
  QUERY_ARGUMENTS,
  WALL_COST,
  WALL_ROWS,
  expect,
  formatMap,
  test,
} from "./fixtures.js";

const MARKUP = "<img src=x onerror=alert(1)>";

test("the file chooser opens a map with its scenario", async ({ explorer, page }) => {
  await explorer.openMap();
  const queries = ["0\t0\t3\t0\t3", "0\t0\t7\t0\t7"];
  const scenarioLines = queries.map((query) => `0\twall.map\t16\t9\t${query}\n`);
  await explorer.chooseFiles({
    "wall.map": formatMap(WALL_ROWS),
    "wall.map.scen": `version 1\n${scenarioLines.join("")}`,
  });
  await expect(page.locator("#map-name")).toContainText("wall");
  await explorer.expectColor("wall");
  for (const [index, cost] of ["cost 3", "cost 7"].entries()) {
    await page.getByLabel("Query").fill(String(index));
    await explorer.pressKeys("Enter");
    await expect(explorer.cost).toHaveText(cost);
  }
});

test("a failed import keeps the map, and can be retried with options", async ({
  explorer,
  page,
}) => {
  await explorer.openMap();
  await explorer.chooseFiles({ "tiles.csv": "3,3,3,3\n3,7,9,3\n3,3,3,3\n" });
  await expect(page.getByRole("dialog")).toContainText("--blocked");
  await expect(page.locator("#map-size")).toHaveText("16 × 9");
  await page.getByLabel("Import options").fill("--blocked 7,9");
  await explorer.getButton("Retry").click();
  await expect(page.locator("#map-size")).toHaveText("4 × 3");
});

test("a dropped file opens", async ({ explorer, page }) => {
  await explorer.openMap();
  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "dropped.map"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, formatMap(WALL_ROWS));
  await expect(page.locator("#map-name")).toContainText("dropped");
  await explorer.expectColor("wall");
});

test("exports contain the edited map", async ({ explorer }) => {
  await explorer.openMap();
  await explorer.dragCells([8, 1], [8, 7]);
  await expect(explorer.cost).toHaveText(WALL_COST);
  await explorer.waitForResults();

  const map = await explorer.exportFile("Map");
  expect(map.bytes.toString()).toBe(formatMap(WALL_ROWS));
  const scenario = await explorer.exportFile("Scenario");
  expect(scenario.bytes.toString()).toContain(`${map.name}\t16\t9\t1\t4\t14\t4`);
  const png = await explorer.exportFile("PNG of this view");
  expect(png.bytes.toString("latin1", 1, 4)).toBe("PNG");
  const gif = await explorer.exportFile("GIF of the searches");
  expect(gif.bytes.toString("latin1", 0, 6)).toBe("GIF89a");
});

test("markup in names and messages stays text", async ({ explorer, page }) => {
  // The command line rejects markup in a solver's name, so it is added to the responses.
  await page.route(/\/api\/(session|search)$/, async (route) => {
    const postData = route.request().postData()?.replaceAll(MARKUP, "noisy");
    const response = await route.fetch({ postData });
    await route.fulfill({ response, body: (await response.text()).replaceAll("noisy", MARKUP) });
  });
  const options = ["--solver", `noisy=echo '${MARKUP}' >&2`];
  await explorer.openMap({ rows: OPEN_ROWS, name: `${MARKUP}.map`, algorithms: "noisy", options });
  for (const selector of ["#map-name", ".solver", "#details-title", ".notice-text"]) {
    await expect(page.locator(selector)).toContainText(MARKUP);
  }
  await expect(page.locator("img")).toHaveCount(0);
});

test("the offline file steps without a network request", async ({ explorer, page }, testInfo) => {
  const mapPath = await explorer.writeMap(WALL_ROWS, `${MARKUP}.map`);
  const pagePath = testInfo.outputPath("offline.html");
  const options = ["--algo", "astar,jps,dijkstra,bae,astar:weight=2", "--out", pagePath];
  execFileSync(BINARY, ["explain", mapPath, ...QUERY_ARGUMENTS, ...options], { stdio: "pipe" });
  const requestedUrls = [];
  page.on("request", (request) => requestedUrls.push(request.url()));
  const pageUrl = pathToFileURL(pagePath).href;
  await page.goto(pageUrl);

  await expect(explorer.panels).toHaveCount(4);
  await expect(explorer.cost).toHaveText(WALL_COST);
  await expect(page.locator("#map-name")).toContainText(MARKUP);
  await expect(explorer.getButton("Open")).toBeHidden();
  await explorer.pressKeys("Home", ".", ".");
  await expect(explorer.cellValues).toHaveText(["1", "12", "13"]);
  await page.getByLabel("Solver", { exact: true }).first().selectOption("astar:weight=2");
  await expect(explorer.cellValues.last()).toHaveText("25");
  expect(requestedUrls.filter((url) => !/^(data|blob):/.test(url))).toEqual([pageUrl]);
});

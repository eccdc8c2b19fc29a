// An external solver that ignores walls: its path is the segment from the start to the goal.

import { createInterface } from "node:readline";

for await (const line of createInterface({ input: process.stdin })) {
  const [request, ...values] = line.split(" ");
  if (request === "map") console.log("ready");
  if (request === "query") console.log(`path 1000 ${values.join(" ")}`);
}

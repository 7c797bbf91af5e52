// Drives the page of `world.json` in headless Chromium. It is no part of `cargo test`:
//
//   npm install --no-save playwright-core
//   node savegame/tests/cli/browser.mjs target/debug/savegame /usr/bin/chromium

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const { chromium } = createRequire(join(process.cwd(), "here"))("playwright-core");
const [command, executablePath] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "savegame-"));
const [save, html] = [join(folder, "world.sav"), join(folder, "world.html")];
execFileSync(command, ["pack", fileURLToPath(new URL("world.json", import.meta.url)), "-o", save]);
execFileSync(command, ["view", save, "-o", html]);

const browser = await chromium.launch({ executablePath });
try {
  const page = await browser.newPage();
  const surprises = [];
  for (const event of ["pageerror", "dialog", "console"]) page.on(event, (what) => surprises.push(`${event}: ${what}`));
  page.on("request", (request) => request.url().startsWith("file:") || surprises.push(request.url()));
  await page.goto(pathToFileURL(html).href);

  const chosenIs = (path) => page.waitForFunction((text) => document.querySelector("#details .mono").textContent === text, path);
  async function goTo(query, path = query) {
    await page.fill("#search", query);
    await page.press("#search", "Enter");
    await chosenIs(path);
  }

  await goTo("players[3].rival");
  await page.click("#tree .chosen a");
  await chosenIs("players[0]");
  assert.match(await page.textContent("#details"), /2 references to it.*players\[3\]\.rival.*players\[5\]\.rival/);
  await page.goBack();
  await chosenIs("players[3].rival");

  await goTo("players[4].rival");
  assert.match(await page.textContent("#tree .chosen"), /leads to nothing/);
  await goTo("#2.outer");
  await page.click("#tree .chosen a");
  await chosenIs("#1");
  await goTo('stock["apple"]', "stock[1]");
  await goTo('camera["zoom"]', "camera[0]");
  await goTo("9007199254740993", "wide.0");
  await goTo("onerror", "players[3].name");
  assert.match(await page.textContent("#tree .chosen"), /<\/script><img src=x onerror=alert\(1\)>\\u\{1b\}/);

  await page.press("#tree", "ArrowDown");
  await chosenIs("players[3].health");

  await page.click("#to-sizes");
  await page.click('.tile[title^="players:"]', { position: { x: 8, y: 8 } });
  assert.match(await page.textContent("#crumbs"), /world\.sav › .*players/);
  await page.click("#to-about");
  await page.waitForSelector("#facts :text('difficulty')");
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(surprises, []);
  console.log("ok");
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}

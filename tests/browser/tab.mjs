// Chromium, a server for the game, and a tab in which it runs.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";

const FILES = {
    "/": ["index.html", "text/html"],
    "/game.js": ["game.js", "text/javascript"],
    "/game_bg.wasm": ["game_bg.wasm", "application/wasm"],
};

// A profile on the disk, since a private window keeps IndexedDB in memory.
const profile = await mkdtemp(join(tmpdir(), "savegame-"));
let browser;

/** Starts the browser, after quitting it if it is running. */
export async function restartBrowser() {
    await browser?.close();
    browser = await chromium.launchPersistentContext(profile, {
        executablePath: process.env.CHROMIUM,
        args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
    });
}

export async function quitBrowser() {
    await browser?.close();
    await rm(profile, { recursive: true });
}

/** Serves the game until the test ends. Each port is an origin, with saves of its own. */
export async function newSite(test) {
    const server = createServer(async (request, response) => {
        const [name, type] = FILES[request.url] ?? [];
        if (!name) return response.writeHead(404).end();
        response.writeHead(200, { "Content-Type": type }).end(await readFile(join(process.env.SITE, name)));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const origin = `http://127.0.0.1:${server.address().port}`;
    test.after(async () => {
        await Promise.all(browser.pages().filter((page) => page.url().startsWith(origin)).map((page) => page.close()));
        server.close();
        server.closeAllConnections();
    });
    return origin;
}

export class Tab {
    /** A tab that has yet to load the game. */
    static async blank() {
        const tab = new Tab();
        tab.page = await browser.newPage();
        tab.thrown = new Promise((resolve) => tab.page.on("pageerror", (error) => resolve(`thrown: ${error}`)));
        tab.devtools = await browser.newCDPSession(tab.page);
        return tab;
    }

    static async open(origin, expected = "open") {
        const tab = await Tab.blank();
        await tab.page.goto(origin);
        await tab.expect(expected);
        return tab;
    }

    async reload() {
        await this.page.reload();
        await this.expect("open");
    }

    order(line) {
        return this.page.evaluate((line) => order(line), line);
    }

    nextReport() {
        return Promise.race([this.thrown, this.page.evaluate(() => nextReport())]);
    }

    async expect(report) {
        (report instanceof RegExp ? assert.match : assert.equal)(await this.nextReport(), report);
    }

    async ask(line, report) {
        await this.order(line);
        await this.expect(report);
    }

    /** `noise` is how many bytes of the save do not compress. */
    save(name, turn, noise = 1000) {
        return this.ask(`save ${name} ${turn} ${noise}`, `saved ${name}`);
    }

    load(name, turn) {
        return this.ask(`load ${name}`, `loaded ${turn}`);
    }

    async list() {
        await this.order("list");
        return JSON.parse(await this.nextReport());
    }

    async download(line) {
        const [download] = await Promise.all([this.page.waitForEvent("download"), this.ask(line, "exported")]);
        return { name: download.suggestedFilename(), buffer: await readFile(await download.path()) };
    }

    async import(buffer, report) {
        const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.page.click("button")]);
        await chooser.setFiles({ name: "chosen.sav", mimeType: "application/octet-stream", buffer });
        await this.expect(report);
    }
}

// What a player does to a game in a browser. `run` builds the game first.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Tab, newSite, quitBrowser, restartBrowser } from "./tab.mjs";

before(restartBrowser);
after(quitBrowser);

const scenario = (name, play) => test(name, { timeout: 180_000 }, async (t) => play(await newSite(t), t));

scenario("a save loads after a reload, and after the browser has quit", async (site) => {
    const [tab, started] = [await Tab.open(site), Date.now()];
    await tab.save("hero", 1);
    await tab.save("hero", 2);
    await tab.ask("autosave", "saved autosave-1");
    const slots = await tab.list();
    assert.deepEqual(slots.map((slot) => slot.name), ["autosave-1", "hero"]);
    assert.ok(slots.every((slot) => started <= slot.time && slot.time <= Date.now()), "slots have their time");
    assert.ok(slots[1].size < 10_000, "100,000 tiles are compressed");

    for (let reloads = 0; reloads < 3; reloads++) await tab.reload();
    assert.deepEqual(await tab.list(), slots);
    await tab.load("hero", 2);
    await tab.ask("delete autosave-1", "deleted");

    await restartBrowser();
    const next = await Tab.open(site);
    assert.deepEqual(await next.list(), slots.slice(1));
    await next.load("hero", 2);
});

scenario("a save is reported only once a strict transaction has committed it", async (site) => {
    const tab = await Tab.open(site);
    await tab.save("hero", 1);
    const before = await tab.list();
    await tab.page.evaluate(async () => {
        // The game's transaction has to wait for this one.
        const request = indexedDB.open("savegame/hollow");
        await new Promise((resolve) => (request.onsuccess = resolve));
        const store = request.result.transaction("files", "readwrite").objectStore("files");
        const stay = () => window.isReleased || (store.count().onsuccess = stay);
        stay();

        const commit = IDBTransaction.prototype.commit;
        IDBTransaction.prototype.commit = function () {
            window.durability = this.durability;
            this.addEventListener("complete", () => report("committed"));
            commit.call(this);
            report("committing");
        };
    });
    await tab.ask("save hero 2 1000", "committing");
    await sleep(300);
    assert.deepEqual(await tab.list(), before);
    await tab.page.evaluate(() => (window.isReleased = true));
    await tab.expect("committed");
    await tab.expect("saved hero");
    assert.equal(await tab.page.evaluate(() => durability), "strict");
});

scenario("a tab that is closed in the middle of a save leaves the slot wholly old or wholly new", async (site, t) => {
    const NOISE = 300_000;
    let [tab, turn] = [await Tab.open(site), 2];
    await tab.save("hero", 1, NOISE);
    await tab.save("hero", 2, NOISE);

    // A save makes five calls: it removes a backup, writes three files, and commits.
    for (let calls = 1; calls <= 5; calls++) {
        await tab.page.evaluate((calls) => {
            const hooked = [[IDBObjectStore, "delete"], [IDBObjectStore, "put"], [IDBTransaction, "commit"]];
            for (const [{ prototype }, name] of hooked) {
                const call = prototype[name];
                prototype[name] = function (...given) {
                    const result = call.apply(this, given);
                    if (--calls > 0) return result;
                    console.log(name);
                    for (;;);
                };
            }
        }, calls);
        const [stuck] = await Promise.all([tab.page.waitForEvent("console"), tab.order(`save hero ${10 + calls} ${NOISE}`)]);
        assert.equal(stuck.text() === "commit", calls === 5);
        await tab.page.close();

        tab = await Tab.open(site);
        await tab.order("load hero");
        const loaded = await tab.nextReport();
        t.diagnostic(`closed after call ${calls}, ${stuck.text()}: ${loaded}`);
        if (calls === 5 && loaded === "loaded 15") turn = 15;
        assert.equal(loaded, `loaded ${turn}`);
        assert.deepEqual((await tab.list()).map((slot) => [slot.name, slot.status]), [["hero", "ready"]]);
    }

    await tab.save("hero", 20, NOISE);
    await tab.page.close();
    await (await Tab.open(site)).load("hero", 20);
});

scenario("a second tab is locked out until the first is closed", async (site) => {
    const first = await Tab.open(site);
    const second = await Tab.open(site, /^Locked: .*close the other tab/);
    await first.save("hero", 1);
    await first.page.close();
    await second.reload();
    await second.load("hero", 1);
});

scenario("a full quota is an error that loses nothing", async (site) => {
    const tab = await Tab.blank();
    await tab.devtools.send("Storage.overrideQuotaForOrigin", { origin: site, quotaSize: 400_000 });
    await tab.page.goto(site);
    await tab.expect("open");
    await tab.save("hero", 1);
    await tab.save("spare", 2);
    const before = await tab.list();

    for (const name of ["hero", "new"]) await tab.ask(`save ${name} 3 600000`, /^Io: .*no more room/);
    for (let visits = 0; visits < 2; visits++) {
        assert.deepEqual(await tab.list(), before);
        await tab.load("hero", 1);
        await tab.reload();
    }

    await tab.ask("save hero 3 600000", /^Io: .*no more room/);
    await tab.ask("delete spare", "deleted");
    await tab.save("hero", 4);
    await tab.reload();
    await tab.load("hero", 4);
});

scenario("an exported file is imported elsewhere, and a bad one is refused", async (site, t) => {
    const here = await Tab.open(site);
    await here.save("hero", 7);
    const { name, buffer } = await here.download("export hero");
    assert.equal(name, "hero.sav");
    const foreign = await here.download("foreign");

    const there = await Tab.open(await newSite(t));
    const damaged = Buffer.from(buffer);
    damaged[damaged.length - 40] ^= 1;
    await there.import(damaged, /^Damaged: /);
    await there.import(buffer.subarray(0, -1), /^Damaged: /);
    await there.import(Buffer.from("Dear diary, today I beat the boss."), /^NotASave: /);
    await there.import(foreign.buffer, /^WrongGame: /);
    assert.deepEqual(await there.list(), []);

    await there.import(buffer, "imported imported");
    await there.import(buffer, /^AlreadyExists: /);
    await there.reload();
    await there.load("imported", 7);
    assert.equal((await there.list())[0].time, (await here.list())[0].time);
});

scenario("calls that would wait fail, and change nothing", async (site) => {
    const tab = await Tab.open(site);
    await tab.save("hero", 1);
    const before = await tab.list();
    await tab.ask("block", Array(6).fill("WouldBlock").join(" "));
    await tab.load("hero", 1);
    await tab.reload();
    assert.deepEqual(await tab.list(), before);
});

scenario("if the database is deleted during play, the next save puts every slot back", async (site) => {
    const tab = await Tab.open(site);
    await tab.save("first", 1);
    const deletions = [
        () => tab.devtools.send("Storage.clearDataForOrigin", { origin: site, storageTypes: "indexeddb" }),
        () => tab.page.evaluate(() => new Promise((done) => (indexedDB.deleteDatabase("savegame/hollow").onsuccess = () => done()))),
    ];
    for (const [turn, deleteDatabase] of deletions.entries()) {
        await deleteDatabase();
        await sleep(300);
        await tab.save("second", turn);
        await tab.reload();
        await tab.load("first", 1);
        await tab.load("second", turn);
    }
});

scenario("a page that may not store data gets an error", async (site) => {
    const tab = await Tab.blank();
    await tab.page.addInitScript(() => {
        IDBFactory.prototype.open = () => {
            throw new DOMException("access is denied", "SecurityError");
        };
    });
    await tab.page.goto(site);
    await tab.expect(/^Io: could not read the saves: SecurityError/);
});

scenario("an exit finishes the saves that it can, and the console has the others", async (site) => {
    const tab = await Tab.open(site);
    await tab.save("old", 1);
    const logged = [];
    const bothLogged = new Promise((resolve) => {
        tab.page.on("console", (line) => line.text().startsWith("savegame") && logged.push(line.text()) === 2 && resolve());
    });
    const orders = ["save kept 2 10", `save ${"x".repeat(300)} 2 10`, "load old", "save behind 2 10", "quit"];
    await tab.page.evaluate((orders) => orders.forEach((line) => order(line)), orders);
    await Promise.race([bothLogged, sleep(20_000, undefined, { ref: false })]);
    assert.equal(logged.length, 2, logged.join());
    // The autosave comes after the save that failed.
    await sleep(2000);
    assert.match(logged[0], /the save of `behind` failed/);
    assert.match(logged[1], /a task failed after the game had ended/);

    await tab.reload();
    assert.deepEqual((await tab.list()).map((slot) => slot.name), ["autosave-1", "kept", "old"]);
    await tab.load("autosave-1", 2);
});

scenario("keys that the page has put in the database are passed over", async (site) => {
    const tab = await Tab.open(site);
    await tab.save("hero", 1);
    await tab.page.evaluate(async () => {
        const request = indexedDB.open("savegame/hollow");
        await new Promise((resolve) => (request.onsuccess = resolve));
        const transaction = request.result.transaction("files", "readwrite");
        for (const key of ["", ".", "hero.sav/x"]) transaction.objectStore("files").put(new Uint8Array(1), key);
        await new Promise((resolve) => (transaction.oncomplete = resolve));
    });
    await tab.reload();
    await tab.load("hero", 1);
});

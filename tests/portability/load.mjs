// node load.mjs MODULE.wasm SAVE: plays a store over several page loads, and prints the module's report on the save.
import { readFileSync } from "node:fs";

const [wasm, save] = process.argv.slice(2).map((path) => readFileSync(path));
const module = await WebAssembly.compile(wasm);

// Calls a function of a new instance, as after a page load.
function call(name, input) {
    const { start, push, pop, [name]: run } = new WebAssembly.Instance(module).exports;
    start();
    input.forEach((byte) => push(byte));
    run();
    const output = [];
    for (let byte = pop(); byte >= 0; byte = pop()) output.push(byte);
    return output;
}

let files = [];
for (let visits = 0; visits < 5; visits++) files = call("visit", files);
console.log(Buffer.from(call("report", save)).toString());

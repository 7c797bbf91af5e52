// node load.mjs MODULE.wasm SAVE: prints the module's report on the save.
import { readFileSync } from "node:fs";

const [wasm, save] = process.argv.slice(2).map((path) => readFileSync(path));
const { push, report, pop } = (await WebAssembly.instantiate(wasm)).instance.exports;
save.forEach((byte) => push(byte));
report();
const text = [];
for (let byte = pop(); byte >= 0; byte = pop()) text.push(byte);
console.log(Buffer.from(text).toString());

// The saves' values as a tree of nodes, made on demand from the arrays that `values.rs` writes.

const data = JSON.parse(document.getElementById("data").textContent);

// Text from a save only ever becomes a text node, with what could disguise it escaped.
const printable = (text) =>
  String(text).replace(/[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu,
    (c) => (c === "\n" ? "\\n" : `\\u{${c.codePointAt(0).toString(16)}}`));

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children.flat()) made.append(child instanceof Node ? child : printable(child));
  return made;
}

const byId = (id) => document.getElementById(id);
const grouped = (number) => number.toLocaleString("en-US");
const counted = (count, one, many = `${one}s`) => `${grouped(count)} ${count === 1 ? one : many}`;
const cut = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);

function bytes(count) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, count)) / 3));
  return power ? `${(count / 1000 ** power).toPrecision(3)} ${" kMG"[power]}B` : `${count} B`;
}

function table(headings, rows) {
  const cell = (tag) => (content, column) => element(tag, headings[column].startsWith(">") ? "right" : "", content);
  const head = element("tr", "", headings.map((heading) => heading.replace(">", "")).map(cell("th")));
  return element("table", "", headings.join("") ? head : [], rows.map(({ cells, open }) => {
    const row = element("tr", open ? "link" : "", cells.map(cell("td")));
    row.onclick = open;
    return row;
  }));
}

// The kinds whose array starts with a row of their own: a length, a flag or a variant's number.
const HEADED = new Set(["option", "list", "array", "map", "arena", "enum", "graph"]);
const REFERENCES = new Set(["Targeter", "strong", "weak"]);

class Item {
  constructor(parent, position, save, place, raw, label, step) {
    // A search makes millions of these, so each gets the same members in the same order.
    this.parent = parent;
    this.position = position;
    this.save = save;
    this.raw = raw;
    this.label = label;
    this.step = step;
    this.depth = parent ? parent.depth + 1 : 0;
    this.generation = this.key = undefined;
    this.settle(place);
  }

  // What only wraps a value is shown as that value.
  settle(place) {
    for (this.declared = this.place = place; place && this.raw !== null; this.place = place) {
      if (place.kind === "option" && this.raw[0] === 1) place = this.save.places[place.of[0]];
      else if (place.bridge && this.body.of.length === 1 && this.body.name !== "Some") place = this.save.places[this.body.of[0]];
      else break;
      this.raw = this.raw[1];
    }
  }

  static ofSave(parent, position, save) {
    const label = save.label ?? "root";
    return new Item(parent, position, save, save.places?.[0], save.value ?? null, label, parent ? `${label}:` : "");
  }

  get kind() { return !this.save ? "saves" : this.raw === null ? "nothing" : this.place.kind; }
  get body() { return this.place.kind === "enum" ? this.save.places[this.place.of[this.raw[0]]] : this.place; }

  // The children that the page has. A huge save's collections are cut short.
  get count() {
    const { kind, raw } = this;
    if (kind === "saves") return data.saves.length;
    if (!Array.isArray(raw)) return 0;
    if (kind === "graph") return 1 + (raw.length - 2) / 3;
    return (raw.length - HEADED.has(kind)) / (kind === "map" || kind === "arena" ? 2 : 1);
  }

  get omitted() {
    const isCollection = ["list", "array", "map", "arena", "graph"].includes(this.kind);
    return isCollection ? this.raw[0] + (this.kind === "graph") - this.count : 0;
  }

  child(n) {
    const { kind, raw, save } = this;
    if (kind === "saves") return Item.ofSave(this, n, data.saves[n]);
    const { of, fields, name } = this.body;
    const make = (which, value, label, step) => new Item(this, n, save, save.places[of[which]], value, label, step);
    switch (kind) {
      case "struct": return make(n, raw[n], fields[n], `.${fields[n]}`);
      case "enum": return make(n, raw[n + 1], fields[n], `.${name}.${fields[n]}`);
      case "tuple": return make(n, raw[n], `${n}`, `.${n}`);
      case "arena": return Object.assign(make(0, raw[2 * n + 2], `${n}v${raw[2 * n + 1]}`, `[${n}]`), { generation: raw[2 * n + 1] });
      case "map": {
        const key = make(0, raw[2 * n + 1], "key", `[${n}].key`);
        return Object.assign(make(1, raw[2 * n + 2], key.preview(80), `[${n}]`), { key });
      }
      case "graph": return n ? make(1 + raw[3 * n], raw[3 * n + 1], `#${raw[3 * n - 1]}`, `#${raw[3 * n - 1]}`) : make(0, raw[1], "value", "");
      default: return make(0, raw[n + 1], `${n}`, `[${n}]`);
    }
  }

  get lineage() {
    const items = [];
    for (let item = this; item; item = item.parent) items.push(item);
    return items.reverse();
  }

  get path() { return this.lineage.map((item) => item.step).join("").replace(/(^|:)\./, "$1").replace(/:$/, ""); }
  get address() { return this.lineage.slice(1).map((item) => item.position).join("."); }

  // A scalar in full, or the outline of anything else, and its style.
  get head() {
    const { kind, raw } = this;
    switch (kind) {
      case "saves": return [counted(data.saves.length, data.noun), "faint"];
      case "nothing": return this.generation === undefined ? [this.save.note, "faint"] : ["vacant", "faint"];
      case "struct": case "enum": return [this.body.name, "name"];
      case "option": return ["None", "faint"];
      case "tuple": return [raw.length ? "" : "()", "faint"];
      case "list": case "array": return [counted(raw[0], "element"), "faint"];
      case "map": return [counted(raw[0], "entry", "entries"), "faint"];
      case "arena": return [counted(raw[0], "slot"), "faint"];
      case "graph": return [counted(raw[0], "shared object"), "faint"];
      case "String": return [`"${raw}"`, "text"];
      case "char": return [`'${raw}'`, "text"];
      case "id": return [typeof raw === "string" ? `"${raw}"` : `Id(${raw})`, "name"];
      default: return [`${raw}`, raw === "none" ? "faint" : "number"];
    }
  }

  inside(room) {
    const isNamed = this.kind === "struct" || this.kind === "enum" || this.kind === "map";
    let text = "";
    for (let n = 0; n < this.count && text.length < room; n++) {
      const child = this.child(n);
      const label = isNamed && (child.key || child.label !== `${n}`) ? `${child.label}: ` : "";
      text += `${n ? ", " : ""}${label}${child.preview(room - text.length - label.length - 3)}`;
    }
    const [start, end] = this.kind === "list" || this.kind === "array" ? "[]" : text && isNamed && !/^\d/.test(this.child(0).label) ? ["{ ", " }"] : "()";
    return `${start}${cut(text, room)}${end}`;
  }

  preview(room) {
    if (!this.count || room < 4) return cut(this.kind === "list" && !this.raw[0] ? "[]" : this.head[0], Math.max(room, 24));
    if (this.kind === "arena" || this.kind === "graph") return this.head[0];
    const inside = this.inside(room - 4);
    return this.kind === "enum" ? `${cut(this.body.name, 40)}${inside[0] === "{" ? " " : ""}${inside}` : inside;
  }
}

data.saves.forEach((save) => { save.places = data.layouts[save.layout]; });
const root = data.noun ? new Item(null, 0, null, null, null, data.title, "") : Item.ofSave(null, 0, data.saves[0]);

// Every item under `top`, each before its children.
function* descend(top) {
  yield top;
  for (const stack = [[top, 0]]; stack.length;) {
    const frame = stack.at(-1);
    if (frame[1] >= frame[0].count) { stack.pop(); continue; }
    const child = frame[0].child(frame[1]++);
    yield child;
    if (child.count) stack.push([child, 0]);
  }
}

function atAddress(address) {
  let item = root;
  for (const position of address ? address.split(".").map(Number) : []) {
    if (!(position >= 0 && position < item.count)) break;
    item = item.child(position);
  }
  return item;
}

// Finds a path as the command prints it.
function atPath(path) {
  let item = root;
  for (let rest = path; rest;) {
    if (!item.step.match(/[^:]$/) && item.kind !== "saves" && !/^[.[#]/.test(rest)) rest = `.${rest}`;
    const index = /^\[(\d+)\]/.exec(rest);
    const leads = (step) => rest.startsWith(step) && (step ? /^($|[.[])/.test(rest.slice(step.length)) || step.endsWith(":") : rest[0] !== "#");
    let next = null;
    for (let n = index ? Number(index[1]) : 0; !next && n < item.count; n++) {
      const child = item.child(n);
      const step = [child.step, `[${child.label}]`, `[key=${child.label}]`].slice(0, child.key ? 3 : 1).find(leads);
      if (step !== undefined) [next, rest] = [child, rest.slice(step.length)];
      if (index) break;
    }
    if (!next) return null;
    item = next;
  }
  return item;
}

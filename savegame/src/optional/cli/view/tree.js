// The tree of values, the details of the chosen one, and the search.

const PAGE = 100;
const MOST_HITS = 200;

// For each open item's address, the range of its children that is shown.
const opened = new Map();
let chosen = root;
let visible = [];

function link(item, ...content) {
  const made = element("a", "", ...content);
  made.href = `#values/${item.address}`;
  made.onclick = (event) => event.stopPropagation();
  return made;
}

function arrows(pointer) {
  if (!REFERENCES.has(pointer?.kind) || pointer.raw === "none") return [];
  const targets = targetsOf(pointer);
  if (!targets.length) return element("span", "bad", "  leads to nothing on this page");
  return targets.flatMap((target, n) => [element("span", "faint", n ? " or " : " → "), link(target, target.path)]);
}

function indented(depth, ...content) {
  const row = element("div", "row", ...content);
  row.style.paddingLeft = `${10 + 18 * Math.min(depth, 30)}px`;
  return row;
}

function rowOf(item, address) {
  const isOpen = opened.has(address);
  const [head, style] = item.head;
  const row = indented(item.depth,
    element("span", "twist", item.count ? (isOpen ? "▾" : "▸") : ""),
    cut(item.label, 100), arrows(item.key), element("span", "faint", ": "), element("span", style, cut(head, 300)), arrows(item),
    item.count && !isOpen && item.kind !== "saves" ? element("span", "faint", `${head ? " " : ""}${item.inside(140)}`) : []);
  row.role = "treeitem";
  if (item.count) row.ariaExpanded = isOpen;
  row.classList.toggle("chosen", address === chosen.address);
  row.onclick = () => { toggle(item); choose(item); };
  return row;
}

function toggle(item, open = !opened.has(item.address)) {
  if (open && item.count) opened.set(item.address, [0, PAGE]); else opened.delete(item.address);
}

function moreRow(item, range, end, count) {
  const row = indented(item.depth + 1, element("span", "twist"), element("a", "", `${grouped(count)} ${end ? "more" : "earlier"}…`));
  row.onclick = () => {
    const step = Math.max(PAGE, range[1] - range[0]);
    range[end] = Math.max(0, range[end] + (end ? step : -step));
    drawTree();
  };
  return row;
}

function drawTree() {
  const rows = document.createDocumentFragment();
  visible = [];
  for (const stack = [root]; stack.length;) {
    const item = stack.pop();
    if (item instanceof Node) { rows.append(item); continue; }
    const { address } = item;
    visible.push(item);
    rows.append(rowOf(item, address));
    const range = opened.get(address);
    if (!range) continue;
    const end = Math.min(range[1], item.count);
    const note = `${grouped(item.omitted)} more did not fit on this page; \`savegame dump\` has them`;
    if (item.omitted) stack.push(indented(item.depth + 1, element("span", "twist"), element("span", "faint", note)));
    if (end < item.count) stack.push(moreRow(item, range, 1, item.count - end));
    for (let n = end - 1; n >= range[0]; n--) stack.push(item.child(n));
    if (range[0]) stack.push(moreRow(item, range, 0, range[0]));
  }
  byId("tree").replaceChildren(rows);
}

function hits(items) {
  return items.slice(0, MOST_HITS).map((item) => element("div", "hit", link(item, item.path || "root"), element("span", "faint", `  ${item.preview(60)}`)));
}

function drawDetails() {
  const referrers = referrersOf(chosen);
  const targets = targetsOf(chosen);
  const part = (title, ...content) => [element("h2", "", title), ...content.flat()];
  const isScalar = chosen.raw !== null && !Array.isArray(chosen.raw);
  const isSave = chosen.save && !chosen.parent?.save;
  byId("details").replaceChildren(
    ...part("Path", element("div", "mono", chosen.path || "root")),
    ...(chosen.declared ? part("Type", element("div", "mono name", chosen.declared.type)) : []),
    ...(isSave && chosen.save.facts ? part("Header", table(["", ""], chosen.save.facts.map((cells) => ({ cells })))) : []),
    ...(chosen.key ? part("Key", element("div", "mono", chosen.key.preview(2000))) : []),
    ...(isScalar ? part("Value", element("div", `mono ${chosen.head[1]}`, cut(chosen.head[0], 20000))) : []),
    ...(targets.length ? part("Leads to", hits(targets)) : []),
    ...(referrers ? part(`${counted(referrers.length, "reference")} to it`, hits(referrers)) : []));
}

function choose(item) {
  chosen = item;
  history.replaceState(null, "", `#values/${item.address}`);
  drawTree();
  drawDetails();
}

function reveal(item) {
  for (const { parent, position } of item.lineage.slice(1)) {
    const range = opened.get(parent.address);
    const start = position < PAGE ? 0 : position - 10;
    if (!range || position < range[0] || position >= range[1]) opened.set(parent.address, [start, start + PAGE]);
  }
  if (!opened.has(item.address)) toggle(item, true);
  choose(item);
  byId("tree").querySelector(".chosen").scrollIntoView({ block: "center" });
}

let searches = 0;

// Works in slices, so that typing stays quick in a save of millions of values.
async function search(query) {
  const [turn, needle, found] = [++searches, query.toLowerCase(), []];
  const show = (title) => byId("results").replaceChildren(element("h2", "", title), ...hits(found));
  if (!query) return byId("results").replaceChildren();
  const exact = atPath(query);
  if (exact) found.push(exact);
  let [total, seen] = [found.length, 0];
  const has = (text) => String(text).toLowerCase().includes(needle);
  for (const item of descend(root)) {
    const isNamed = item.key || item.parent?.kind === "struct" || item.parent?.kind === "enum" || item.parent?.kind === "saves";
    const text = item.kind === "struct" || item.kind === "enum" ? item.body.name : Array.isArray(item.raw) ? "" : item.raw ?? "";
    const isHit = (typeof text === "number" ? text === Number(query) : has(text)) || (isNamed && has(item.label));
    if (isHit && !(exact && item.depth === exact.depth && item.address === exact.address) && total++ < MOST_HITS) found.push(item);
    if (++seen % 200000 === 0) {
      show("Searching…");
      await new Promise((resume) => setTimeout(resume));
      if (turn !== searches) return;
    }
  }
  show(`${counted(total, "match", "matches")}${total > MOST_HITS ? `, the first ${MOST_HITS} shown` : ""}`);
}

byId("search").oninput = (event) => search(event.target.value.trim());
byId("search").onkeydown = (event) => event.key === "Enter" && byId("results").querySelector("a")?.click();

byId("tree").onkeydown = (event) => {
  const at = visible.findIndex((item) => item.address === chosen.address);
  const isOpen = opened.has(chosen.address);
  let next = chosen;
  if (event.key === "ArrowDown") next = visible[at + 1];
  else if (event.key === "ArrowUp") next = visible[at - 1];
  else if (event.key === "ArrowLeft" && !isOpen) next = chosen.parent;
  else if (event.key === "ArrowLeft" || event.key === "ArrowRight") toggle(chosen, event.key === "ArrowRight");
  else if (event.key === "Enter") return byId("tree").querySelector(".chosen a")?.click();
  else return;
  event.preventDefault();
  choose(next ?? chosen);
  byId("tree").querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
};

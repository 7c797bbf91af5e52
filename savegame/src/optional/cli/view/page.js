// The page's heading, and which of its parts is shown.

function drawFacts() {
  byId("facts").replaceChildren(...data.tables.flatMap(({ title, headings, rows }) =>
    [element("h2", "", title), table(headings, rows.map((cells) => ({ cells })))]));
}

function route() {
  const [asked, address] = location.hash.slice(1).split("/");
  const views = { values: () => reveal(address === undefined ? chosen : atAddress(address)), sizes: drawSizes, about: drawFacts };
  if (data.map) views.regions = drawRegions;
  const name = Object.hasOwn(views, asked) ? asked : data.map ? "regions" : "values";
  for (const { id } of document.querySelectorAll("main")) {
    byId(id).hidden = id !== name;
    byId(`to-${id}`).hidden = !views[id];
    byId(`to-${id}`).classList.toggle("current", id === name);
  }
  views[name]();
}

document.title = printable(`${data.title} – savegame`);
byId("title").append(printable(data.title));
byId("subtitle").append(printable(data.subtitle));
if (root.kind === "graph") toggle(root.child(0), true);
window.onhashchange = route;
window.onresize = () => byId("values").hidden && route();
route();

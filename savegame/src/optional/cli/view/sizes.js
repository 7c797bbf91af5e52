// The treemap of what each field takes.

// A place's parts are its own columns, and the children that were first met under it.
function partsOf(places) {
  const parts = places.map((place) => ({ name: "", path: "", type: place.type, size: place.size, parts: [] }));
  places.forEach((place, n) => { parts[n].path = n ? (parts[place.parent].path + place.step).replace(/^\./, "") : ""; });
  for (let n = places.length - 1; n >= 0; n--) {
    const [place, part] = [places[n], parts[n]];
    part.parts = place.of.filter((child) => places[child].parent === n && child > n && parts[child].size).map((child) => parts[child]);
    if (part.parts.length && place.size) part.parts.push({ ...part, name: place.own, path: `${part.path} ${place.own}`, parts: [] });
    if (part.parts.length) part.size = part.parts.reduce((sum, inner) => sum + inner.size, 0);
    part.name = place.step.replace(/^\./, "") || place.type;
    // A list's one element, and an option's value, need no box of their own.
    const inner = part.parts.find((each) => !each.name.startsWith("("));
    if (inner?.parts.length && ["list", "array", "arena", "option"].includes(place.kind)) {
      part.parts = [...inner.parts, ...part.parts.filter((each) => each !== inner)];
    }
  }
  return { ...parts[0], name: places[0].type };
}

function allSizes() {
  const roots = data.layouts.map(partsOf);
  const parts = [...(roots.length === 1 && roots[0].parts.length ? roots[0].parts : roots),
    ...data.overhead.filter(([, size]) => size).map(([name, size]) => ({ name: `(${name})`, path: `(${name})`, size, parts: [] }))];
  return { name: data.title, parts, size: parts.reduce((sum, part) => sum + part.size, 0) };
}

// Lays parts out in rows along the shorter side, so that each is as near to a square as it can be.
function squarify(parts, [x, y, width, height]) {
  const sorted = parts.filter((part) => part.size).sort((one, other) => other.size - one.size);
  const scale = (width * height) / sorted.reduce((sum, part) => sum + part.size, 0);
  const placed = [];
  for (let start = 0; start < sorted.length;) {
    const side = Math.min(width, height);
    const worst = (area, last) => Math.max((side ** 2 * sorted[start].size * scale) / area ** 2, area ** 2 / (side ** 2 * last.size * scale));
    let [end, area] = [start + 1, sorted[start].size * scale];
    while (end < sorted.length && worst(area + sorted[end].size * scale, sorted[end]) <= worst(area, sorted[end - 1])) area += sorted[end++].size * scale;
    const thickness = area / side;
    let along = 0;
    for (const part of sorted.slice(start, end)) {
      const length = (part.size * scale) / thickness;
      placed.push([part, width >= height ? [x, y + along, thickness, length] : [x + along, y, length, thickness]]);
      along += length;
    }
    if (width >= height) [x, width] = [x + thickness, width - thickness]; else [y, height] = [y + thickness, height - thickness];
    start = end;
  }
  return placed;
}

let zoomed = null;

function drawSizes(trail = zoomed ?? [allSizes()]) {
  zoomed = trail;
  const [area, top] = [byId("treemap"), trail.at(-1)];
  const share = (part) => `${((100 * part.size) / trail[0].size).toFixed(1)}%`;
  // This comes first, as its height decides that of the treemap.
  byId("crumbs").replaceChildren(...trail.flatMap((part, n) => {
    const crumb = element(part === top ? "b" : "a", "", cut(part.name, 60));
    crumb.onclick = () => drawSizes(trail.slice(0, n + 1));
    return [crumb, element("span", "faint", part === top ? `  ${bytes(top.size)}` : " › ")];
  }));
  const tiles = document.createDocumentFragment();
  let hues = 0;
  const draw = (outer, box, hue) => squarify(outer.at(-1).parts, box).forEach(([part, [x, y, width, height]]) => {
    if (width < 2 || height < 2) return;
    const depth = outer.length - trail.length;
    // A box that is most of the picture leaves its colours to its parts.
    const ownHue = hue ?? (210 + 47 * hues++) % 360;
    const tile = element("div", "tile", width > 26 && height > 16 ? [part.name, element("small", "", bytes(part.size))] : []);
    tile.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px;--hue:${ownHue};--depth:${Math.min(depth, 4)}`;
    if (width < 14) tile.style.padding = 0;
    tile.title = printable(`${part.path || part.name}${part.type ? `: ${part.type}` : ""}, ${bytes(part.size)}, ${share(part)}`);
    tile.onclick = () => drawSizes(part.parts.length ? [...outer, part] : outer);
    tiles.append(tile);
    if (width > 50 && height > 44) draw([...outer, part], [x + 3, y + 21, width - 6, height - 24], part.size > top.size / 2 ? null : ownHue);
  });
  draw(trail, [0, 0, area.clientWidth, area.clientHeight], null);
  area.replaceChildren(tiles);

  const leaves = [];
  for (const stack = [top]; stack.length;) {
    const part = stack.pop();
    if (part.parts.length) part.parts.forEach((inner) => stack.push(inner)); else leaves.push(part);
  }
  const largest = leaves.sort((one, other) => other.size - one.size).slice(0, 60);
  byId("largest").replaceChildren(element("h2", "", "Largest fields, as stored"),
    table(["field", ">size", ">share"], largest.map((part) => ({ cells: [part.path || part.name, bytes(part.size), share(part)] }))));
}

// Following references, in both directions.
//
// A save does not say which arena a `Targeter` points into. For each field, the page takes the arenas in
// which most of that field's handles are live, and offers all of them if that leaves several.

function isLive(arena, handle) {
  const [slot, generation] = handle.split("v").map(Number);
  return arena.raw[2 * slot + 1] === generation;
}

// Of many arenas in one place, such as one in each chunk, a handle means the nearest.
function nearest(index, place, item) {
  const arenas = index.arenas.get(place);
  if (arenas.length === 1) return arenas[0];
  for (let outer = item; outer; outer = outer.parent) {
    const found = index.below.get(place).get(outer.raw);
    if (found) return found;
  }
  return arenas[0];
}

function indexOf(item) {
  const { save } = item;
  if (save.index) return save.index;
  const top = item.lineage.find((outer) => outer.save);
  const index = (save.index = { arenas: new Map(), below: new Map(), objects: new Map(), pointers: [], likely: new Map() });
  for (const each of descend(top)) {
    if (each.kind === "arena") {
      if (!index.arenas.has(each.place)) { index.arenas.set(each.place, []); index.below.set(each.place, new Map()); }
      index.arenas.get(each.place).push(each);
      const below = index.below.get(each.place);
      for (let outer = each; outer && !below.has(outer.raw); outer = outer.parent) below.set(outer.raw, each);
    }
    if (each.parent?.kind === "graph" && each.position) index.objects.set(each.label, each);
    for (const held of [each, each.key]) if (held && REFERENCES.has(held.kind) && held.raw !== "none") index.pointers.push(held);
  }
  const places = [...index.arenas.keys()];
  const votes = new Map();
  for (const pointer of index.pointers.filter((each) => each.kind === "Targeter")) {
    if (!votes.has(pointer.place)) votes.set(pointer.place, places.map(() => 0));
    places.forEach((place, n) => { votes.get(pointer.place)[n] += isLive(nearest(index, place, pointer), pointer.raw); });
  }
  for (const [field, counts] of votes) index.likely.set(field, places.filter((_, n) => counts[n] === Math.max(...counts)));
  return index;
}

function targetsOf(pointer) {
  if (!REFERENCES.has(pointer.kind) || pointer.raw === "none") return [];
  const index = indexOf(pointer);
  if (pointer.kind !== "Targeter") return [index.objects.get(pointer.raw)].filter(Boolean);
  const arenas = (index.likely.get(pointer.place) ?? []).map((place) => nearest(index, place, pointer));
  return arenas.filter((arena) => isLive(arena, pointer.raw)).map((arena) => arena.child(parseInt(pointer.raw, 10)));
}

function referrersOf(item) {
  if (item.generation === undefined && item.parent?.kind !== "graph") return null;
  const leadsHere = (pointer) => targetsOf(pointer).some((target) => target.parent.raw === item.parent.raw);
  return indexOf(item).pointers.filter((pointer) => pointer.raw === item.label && leadsHere(pointer));
}

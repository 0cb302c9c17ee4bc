// Places nodes in a column for each wave. It knows nothing of the page.
const BOX = { height: 40, gap: 10, lane: 8, padding: 10, letter: 7.25, maxLetters: 44, between: 56 };
const MAX_LANES = 1500;

function layOut(nodes) {
  const waves = [...new Set(nodes.map((node) => node.wave))].sort((a, b) => a - b);
  const columns = waves.map((wave) => ({ wave, slots: [] }));
  const rank = new Map(waves.map((wave, index) => [wave, index]));
  const addSlot = (index, height, node) => {
    const slot = { node, height, index, y: 0, before: [], after: [] };
    columns[index].slots.push(slot);
    return slot;
  };
  const slots = new Map(nodes.map((node) => [node, addSlot(rank.get(node.wave), BOX.height, node)]));
  const pairs = nodes.flatMap((node) =>
    node.parents.filter((parent) => slots.has(parent)).map((parent) => [slots.get(parent), slots.get(node)]),
  );

  // An edge that skips columns gets a lane through them, so that it passes behind no box.
  // The edges of one parent share it.
  const span = pairs.reduce((sum, [from, to]) => sum + Math.max(0, to.index - from.index - 1), 0);
  const join = (from, to) => (from.after.push(to), to.before.push(from), to);
  const edges = pairs.map(([from, to]) => {
    const route = [from];
    while (span <= MAX_LANES && route.at(-1).index < to.index - 1) {
      const last = route.at(-1);
      route.push((last.lane ??= join(last, addSlot(last.index + 1, BOX.lane))));
    }
    return [...route, join(route.at(-1), to)];
  });

  const all = columns.flatMap((column) => column.slots);
  let bottom = 24;
  for (const part of connectedParts(all)) {
    const own = [...Map.groupBy(part, (slot) => slot.index)].sort(([a], [b]) => a - b).map(([, column]) => column);
    own.forEach((column) => settle(column, "before"));
    for (let round = 0; round < 3; round++) {
      own.toReversed().forEach((column) => settle(column, "after"));
      own.forEach((column) => settle(column, "before"));
    }
    const shift = bottom - part.reduce((least, slot) => Math.min(least, slot.y - slot.height / 2), Infinity);
    for (const slot of part) bottom = Math.max(bottom, (slot.y += shift) + slot.height / 2 + BOX.gap);
  }

  let x = 0;
  for (const column of columns) {
    const letters = column.slots.reduce((most, slot) => Math.max(most, slot.node?.letters ?? 0), 14);
    const width = Math.min(letters, BOX.maxLetters) * BOX.letter + 2 * BOX.padding;
    column.x = x;
    column.slots.forEach((slot) => Object.assign(slot, { x, width }));
    x += width + BOX.between + Math.min(120, column.slots.length * 2);
  }
  const width = all.reduce((most, slot) => Math.max(most, slot.x + slot.width), 1);
  return { columns, slots, edges, width, height: bottom };
}

// The largest first, each in the order of `slots`.
function connectedParts(slots) {
  for (const first of slots) {
    if (first.part) continue;
    const part = new Set([first]);
    for (const slot of part) {
      slot.part = part;
      [...slot.before, ...slot.after].forEach((other) => part.add(other));
    }
  }
  return [...Map.groupBy(slots, (slot) => slot.part).values()].sort((a, b) => b.length - a.length);
}

// Puts each slot as near to its neighbours on one side as the others in its column allow:
// slots that would overlap merge into a block, which sits at the mean of their wishes.
function settle(slots, side) {
  for (const slot of slots) {
    slot.wish = slot[side].length ? slot[side].reduce((sum, other) => sum + other.y, 0) / slot[side].length : slot.y;
  }
  slots.sort((a, b) => a.wish - b.wish);
  const blocks = [];
  let packed = 0;
  for (const slot of slots) {
    slot.y = packed + slot.height / 2;
    packed += slot.height + BOX.gap;
    let block = { count: 1, shift: slot.wish - slot.y };
    while (blocks.at(-1)?.shift > block.shift) {
      const above = blocks.pop();
      const count = above.count + block.count;
      block = { count, shift: (above.shift * above.count + block.shift * block.count) / count };
    }
    blocks.push(block);
  }
  blocks.flatMap(({ count, shift }) => Array(count).fill(shift)).forEach((shift, index) => (slots[index].y += shift));
}

function pathOf(route) {
  let path = `M${route[0].x + route[0].width} ${route[0].y}`;
  for (let i = 1; i < route.length; i++) {
    const [from, to] = [route[i - 1], route[i]];
    const start = from.x + from.width;
    const bend = Math.max(30, Math.abs(to.x - start) / 2);
    path += `C${start + bend} ${from.y} ${to.x - bend} ${to.y} ${to.x} ${to.y}`;
    if (!to.node) path += `h${to.width}`;
  }
  return path;
}

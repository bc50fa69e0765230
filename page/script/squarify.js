// Parting a box into near-square boxes of given areas.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * How many of the areas from `first` on make the squarest row along a side.
 * @param {number[]} areas
 * @param {number} first
 * @param {number} side
 */
function squarestRow(areas, first, side) {
  let [count, sum, least, most, best] = [0, 0, Infinity, 0, Infinity];
  for (; first + count < areas.length; count++) {
    const area = areas[first + count];
    [least, most] = [Math.min(least, area), Math.max(most, area)];
    const squaredThickness = ((sum + area) / side) ** 2;
    const worst = Math.max(most / squaredThickness, squaredThickness / least);
    if (count && worst > best) break;
    [sum, best] = [sum + area, worst];
  }
  return { count, thickness: sum / side };
}

/**
 * Parts a box among the weights, in rows that keep the parts near to square.
 * @param {number[]} weights
 * @param {Box} box
 */
function squarify(weights, { x, y, width, height }) {
  const scale = (width * height) / weights.reduce((sum, weight) => sum + weight, 0);
  const areas = weights.map((weight) => weight * scale);
  /** @type {Box[]} */
  const boxes = [];
  while (boxes.length < areas.length) {
    const isUpright = width >= height;
    const { count, thickness } = squarestRow(areas, boxes.length, isUpright ? height : width);
    let along = 0;
    for (const area of areas.slice(boxes.length, boxes.length + count)) {
      const length = area / thickness;
      boxes.push(
        isUpright
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (isUpright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}
